// The harness's packages are not on npm, so these are the parts of its interface that this pack uses.

export interface PackContext {
  config?: Record<string, unknown>;
  env?: (name: string) => string | undefined;
  entryName?: string;
}

export interface LocalTool {
  definition: {
    name: string;
    description: string;
    source: "pack:cap-filesystem";
    inputSchema: Record<string, unknown>;
  };
  handler(call: { input: unknown; signal?: AbortSignal }): Promise<{ content: string; isError?: boolean }>;
}

export interface Skill {
  name: string;
  description: string;
  whenToUse: string;
  contentPath: string;
}

export interface Pack {
  name: string;
  version: string;
  envSchema: never[];
  localTools(context: PackContext): Promise<LocalTool[]>;
  skills(context?: PackContext): Skill[];
}

declare const pack: Pack;
export default pack;
