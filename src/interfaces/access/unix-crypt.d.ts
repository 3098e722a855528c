declare module 'unix-crypt-td-js' {
  export default function unixCrypt(password: string, salt: string): string;
}
