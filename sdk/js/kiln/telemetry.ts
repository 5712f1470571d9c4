import * as raw from "./raw_gen";

/** The attributes of a span, or the labels of a metric. Values are sent as text. */
export type Attributes = Record<string, string | number | boolean>;

export interface Span {
  /** Adds attributes. */
  set(attributes: Attributes): void;
  /** Is `telemetry.span` for a child of this span. */
  span<T>(name: string, work: (span: Span) => T, attributes?: Attributes): Promise<Awaited<T>>;
}

const pairsOf = (attributes: Attributes = {}) => Object.entries(attributes).map(([key, value]) => ({ key, value: String(value) }));

const spanUnder = (parent: number): Span["span"] => async <T>(name: string, work: (span: Span) => T, attributes?: Attributes): Promise<Awaited<T>> => {
  const handle = raw.telemetry.startSpan(name, parent, pairsOf(attributes));
  const added: Attributes = {};
  let failure = "";
  try {
    return await work({ set: (more) => void Object.assign(added, more), span: spanUnder(handle) });
  } catch (error) {
    failure = (error instanceof Error ? String(error) : typeof error === "string" && error) || "a value was thrown";
    throw error;
  } finally {
    if (handle !== 0) raw.telemetry.endSpan(handle, pairsOf(added), failure);
  }
};

/** Spans in the call's trace, and the plugin's own metrics. A metric's name is up to 64 of a-z, 0-9, "_" and ".". */
export const telemetry = {
  /** Runs work in a span, which fails if that throws. The error's text is exported. */
  span: spanUnder(0),
  /** Adds to a counter. */
  count: (name: string, amount = 1, labels?: Attributes): void => raw.telemetry.count(name, amount, pairsOf(labels)),
  /** Sets a gauge, of which each host has its own. */
  gauge: (name: string, value: number, labels?: Attributes): void => raw.telemetry.gauge(name, value, pairsOf(labels)),
  /** Adds a value to a histogram. */
  observe: (name: string, value: number, labels?: Attributes): void => raw.telemetry.observe(name, value, pairsOf(labels)),
};
