/// <reference lib="esnext.disposable" />

/** A path or a file URL. */
export type Path = string | URL;

/** Bytes, or text with a unit, such as `"10MB"`. */
export type Size = number | string;

export interface Mount {
  path: Path;
  readOnly?: boolean;
}

export interface History {
  dir?: Path;
  /** A length of time, such as `"14d"`. */
  keep?: string;
  maxSize?: Size;
  required?: boolean;
}

/** What one call may use. */
export interface Limits {
  timeoutMs?: number;
  memory?: Size;
  handles?: number;
  pathLength?: number;
  directoryEntries?: number;
  bytesWritten?: Size;
  bytesReturned?: Size;
}

/** The keys of a config file, and `binary`. A relative path starts in the working folder. */
export interface SandboxOptions {
  /** The folder in which a call's relative paths start. */
  root?: Path;
  /** More folders. A path that starts with a mount's name goes there. */
  mounts?: Record<string, Path | Mount>;
  readOnly?: boolean;
  /** Gitignore patterns for what cannot be seen, read or written. */
  deny?: readonly string[];
  /** Gitignore patterns for what can be read but not changed. */
  denyWrite?: readonly string[];
  /** Gitignore patterns for what is changed only with a person's approval. This needs a history. */
  ask?: readonly string[];
  /** Gitignore patterns that lift the built-in guards, but never `deny` or `denyWrite`. `["*"]` lifts all. */
  allow?: readonly string[];
  /** The most that the writable folders may hold. */
  quota?: Size;
  /** A call's result is cut here, and a larger write is refused. */
  maxBytes?: Size;
  /** A cap on the whole text of a call's result. */
  maxChars?: number;
  /** Only these tools are offered, with `fetch_full_result`. */
  tools?: readonly string[];
  /** The text of a call's result is a JSON object. */
  json?: boolean;
  /** A file that gets one JSON line for each call. */
  audit?: Path;
  /** Changes are recorded, so that they can be undone. This is off by default. */
  history?: boolean | History;
  /** Another component to run under the same grant. */
  component?: Path;
  limits?: Limits;
  /** Only the HTTP server uses this key. */
  http?: Record<string, unknown>;
  /** Only the HTTP server uses this key. */
  tenants?: Record<string, unknown>;
  /** The binary to run. The default is `$ROOTBOUND_BINARY`, or else the installed one. */
  binary?: Path;
}

export interface CallOptions {
  /** Stops the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface ReadTextOptions extends CallOptions {
  /** Such as `"windows-1252"`. By default, it is recognised. */
  encoding?: string;
}

export interface Tool {
  name: string;
  description: string;
  /** The JSON Schema of the arguments. */
  inputSchema: Record<string, unknown>;
  writes: boolean;
}

export interface Image {
  mediaType: string;
  data: Uint8Array;
}

export interface Result {
  text: string;
  images: Image[];
  /** The history's id for the change that the call made. */
  entry?: string;
}

/** Some of the history's entries, as the flags of `rootbound log` select them. */
export interface Selection {
  ids?: readonly string[];
  /** An entry's id, a time, or a length of time such as `"10m"`. */
  since?: string | Date;
  until?: string | Date;
  /** A session's id, or `"last"`. */
  session?: string;
  /** Files and folders from the root down, or gitignore patterns. */
  paths?: readonly Path[];
}

export interface LogOptions extends Selection {
  limit?: number;
}

export interface DiffOptions extends Selection {
  /** Documents show as their text. */
  text?: boolean;
}

export interface UndoOptions extends Selection {
  dryRun?: boolean;
  /** Overrides conflicts, and keeps what that replaces. */
  force?: boolean;
}

export interface Change {
  action: "created" | "modified" | "appended" | "removed" | "moved" | "touched";
  path: string;
  /** Where it was moved to. */
  to?: string;
  /** How many lines were added, if it is text. */
  added?: number;
  removed?: number;
}

/** One call that changed something, or waits to. */
export interface Entry {
  id: string;
  time: Date;
  tool: string;
  session: string | null;
  client: string | null;
  /** Such as `"done"`, `"held"` or `"cut-short"`. */
  status: string;
  undone: boolean;
  /** If it is an undo, the ids of the entries that it took back. */
  undoes: string[];
  changes: Change[];
}

/** What an undo did, or in a dry run would do. */
export interface Undone {
  /** The undo's own entry. Undoing that is a redo. */
  id: string | null;
  undoes: string[];
  changes: Change[];
  /** The paths whose conflicts were forced. */
  overridden: string[];
  warnings: string[];
}

/** File tools that cannot leave their root. They run in a child process, which starts on first use. */
export class Sandbox {
  constructor(options: SandboxOptions);
  /** Lists the tools that the grant offers. */
  tools(): Promise<Tool[]>;
  /** Runs a tool as an agent would. A long result is cut, and ends with a cursor. */
  call(tool: string, args?: Record<string, unknown>, options?: CallOptions): Promise<Result>;
  /** Reads a whole file, whatever `maxBytes` is. */
  readText(path: Path, options?: ReadTextOptions): Promise<string>;
  /** Reads a whole file, whatever `maxBytes` is. */
  readBytes(path: Path, options?: CallOptions): Promise<Uint8Array>;
  /** Writes a file of up to `maxBytes` as UTF-8, and makes its parent folders. */
  writeText(path: Path, text: string, options?: CallOptions): Promise<void>;
  /** Writes a file of up to `maxBytes`, and makes its parent folders. */
  writeBytes(path: Path, data: Uint8Array, options?: CallOptions): Promise<void>;
  /** Lists the calls that changed something, newest first. A string is an entry's id. */
  log(wanted?: string | LogOptions): Promise<Entry[]>;
  /** Gives the net change of the selected calls, or of the latest, as a patch. */
  diff(wanted?: string | DiffOptions): Promise<string>;
  /** Takes back the latest call. A conflict is a `ToolError` with the code `"changed"`. */
  undo(): Promise<Undone>;
  /** Takes back the selected calls. */
  undo(wanted: string | UndoOptions): Promise<Undone>;
  /** Makes a held change, as `diff` shows it. If its files have changed since, this fails with `changed`. */
  approve(id: string): Promise<void>;
  /** Drops a held change. */
  reject(id: string): Promise<void>;
  /** Waits for the calls that were made, and then for the child to end. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

/** A tool refused or failed. The message is written for the agent. */
export class ToolError extends Error {
  constructor(code: string, message: string);
  /** The cause, such as `"outside-root"` or `"not-found"`. */
  readonly code: string;
}

export type SandboxErrorCode = "missing-binary" | "wrong-binary" | "bad-grant" | "crashed" | "closed";

/** The sandbox itself cannot serve. The message is written for the developer. */
export class SandboxError extends Error {
  constructor(code: SandboxErrorCode, message: string);
  readonly code: SandboxErrorCode;
}
