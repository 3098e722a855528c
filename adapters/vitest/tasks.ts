import type { RunnerTask, RunnerTestCase, RunnerTestSuite } from 'vitest';
import type { RunnerTestInfo } from '../../src/testing/test-registry.js';

/** Returns the `describe` blocks that contain `task`, outermost first, followed by `task`. */
function listTaskPath(task: RunnerTask): RunnerTask[] {
  return task.suite && task.suite !== task.file ? [...listTaskPath(task.suite), task] : [task];
}

export function isConcurrent(task: RunnerTask): boolean {
  return listTaskPath(task).some(({ concurrent }) => concurrent === true);
}

export function listDescendantTasks(suite: RunnerTestSuite): RunnerTask[] {
  return suite.tasks.flatMap((task) =>
    task.type === 'suite' ? [task, ...listDescendantTasks(task)] : [task],
  );
}

export function toRunnerTestInfo(task: RunnerTestCase): RunnerTestInfo {
  const name = listTaskPath(task)
    .map((pathTask) => pathTask.name)
    .join(' > ');
  const { filepath: file, projectName: project } = task.file;
  return {
    runnerTestObject: task,
    runner: 'vitest',
    project,
    file,
    name,
    isExpectedToFail: task.fails,
  };
}
