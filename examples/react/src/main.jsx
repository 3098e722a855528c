import { createRoot } from 'react-dom/client';
import { TaskList } from './task-list.jsx';

createRoot(document.querySelector('#root')).render(<TaskList />);
