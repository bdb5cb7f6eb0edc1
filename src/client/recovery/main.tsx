import '../ui/styles/index.css';
import { createRoot } from 'react-dom/client';
import { Logo } from '../ui/logo.tsx';

createRoot(document.getElementById('root')!).render(<Logo />);
