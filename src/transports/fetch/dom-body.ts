import { File } from 'node:buffer';
import { URLSearchParams } from 'node:url';
import { webGlobals } from './web-globals.js';

type FetchBody = NonNullable<RequestInit['body']>;

declare const FileReader: new () => {
  result: ArrayBuffer;
  onload(): void;
  onerror(error: unknown): void;
  readAsArrayBuffer(blob: Blob): void;
};

/** Node treats jsdom's forms and files as plain objects, and would send `[object FormData]`. */
export async function convertDomBody(body: FetchBody): Promise<FetchBody> {
  const typeName = Object.prototype.toString.call(body).slice('[object '.length, -1);
  if (typeName === 'URLSearchParams') return new URLSearchParams([...(body as URLSearchParams)]);
  if (typeName === 'Blob' || typeName === 'File') return toNodeFile(body as Blob);
  if (typeName !== 'FormData') return body;
  // If jsdom has replaced the global `FormData`, this is the only way to create Node's.
  const form = await new webGlobals.Response(new URLSearchParams()).formData();
  for (const [name, value] of body as FormData) {
    if (typeof value === 'string') form.append(name, value);
    else form.append(name, await toNodeFile(value));
  }
  return form;
}

async function toNodeFile(blob: Blob & { name?: string }): Promise<Blob> {
  const bytes = await (typeof blob.arrayBuffer === 'function'
    ? blob.arrayBuffer()
    : readWithFileReader(blob));
  return new File([Buffer.from(bytes)], blob.name ?? 'blob', { type: blob.type }) as Blob;
}

function readWithFileReader(blob: Blob): Promise<ArrayBuffer> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = reject;
    reader.readAsArrayBuffer(blob);
  });
}
