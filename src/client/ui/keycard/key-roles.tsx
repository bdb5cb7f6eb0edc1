import { Medallion } from '../icon.tsx';

const ROLES = [
  { icon: 'key', name: 'Your user key', text: 'Made in your browser, and stored only under your password.' },
  { icon: 'paper', name: 'Your backup key', text: '24 words on paper. They never reach the service.' },
  { icon: 'shield', name: 'The service’s key', text: 'Signs after your second factor, within your limit.' },
] as const;

export function KeyRoles() {
  return (
    <ul className="stack">
      {ROLES.map(({ icon, name, text }) => (
        <li className="media" key={name}>
          <Medallion name={icon} />
          <div>
            <strong>{name}</strong>
            <p className="small muted">{text}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}
