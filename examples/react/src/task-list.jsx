import { useEffect, useState } from 'react';

async function callApi(path, init) {
  const response = await fetch(`/api${path}`, init);
  if (!response.ok) throw new Error(`The API responded with ${response.status}`);
  return response.json();
}

export function TaskList() {
  const [tasks, setTasks] = useState([]);
  const [error, setError] = useState();
  useEffect(() => void callApi('/tasks').then(setTasks, setError), []);

  async function addTask(form) {
    const task = await callApi('/tasks', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ title: form.get('title') }),
    });
    setTasks((previousTasks) => [...previousTasks, task]);
  }

  if (error) return <p role="alert">{error.message}</p>;
  return (
    <form action={addTask}>
      <ul>
        {tasks.map(({ id, title }) => (
          <li key={id}>{title}</li>
        ))}
      </ul>
      <input name="title" aria-label="Title" />
      <button type="submit">Add</button>
    </form>
  );
}
