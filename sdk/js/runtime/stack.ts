// Stack traces, in terms of the plugin's source files.

import { native } from "../kiln/native";

const MAX_FRAMES = 30;

let map: { sources: string[]; mappings: string } | undefined;

export function setSourceMap(json: string) {
  if (!json) return;
  const { sources, mappings } = JSON.parse(json);
  if (Array.isArray(sources) && typeof mappings === "string") map = { sources, mappings };
}

/** Rewrites the positions in the bundle that a text mentions. */
export function mapPositions(text: string): string {
  return text.replace(/kiln:bundle:(\d+):(\d+)/g, (position, line, column) => {
    const place = map && native.locate(map.mappings, line - 1, column - 1);
    return place ? `${map!.sources[place[0]]}:${place[1] + 1}:${place[2] + 1}` : position;
  });
}

/** Returns an error's innermost frames, without the SDK's own. */
export function stackOf(error: Error): string {
  const frames = String(error.stack ?? "").split("\n").filter((frame) => frame && !/[ (]kiln:\d|\(native\)/.test(frame));
  const rest = frames.length > MAX_FRAMES ? [`    … and ${frames.length - MAX_FRAMES} more`] : [];
  return mapPositions([...frames.slice(0, MAX_FRAMES), ...rest].join("\n"));
}
