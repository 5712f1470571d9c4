import type { types } from "./raw_gen";

/** A primitive's failure. A miss, a lost compare-and-swap and a duplicate are results instead. */
export class KilnError extends Error {
  override name = "KilnError";
  code: types.Code;
  /** Whether the same request may be sent again. */
  retryable: boolean;
  /** How many milliseconds to wait before that, or 0. */
  wait: number;

  constructor({ code, message, retryable, wait }: types.Error) {
    super(message);
    this.code = code;
    this.retryable = retryable;
    this.wait = wait;
  }
}

/** Thrown by a job or stream handler, it makes the job or the record dead, whatever attempts are left. */
export class Permanent extends Error {
  override name = "Permanent";
}

/** Thrown by a job handler, it fails the attempt and replaces the backoff with `delay` milliseconds. */
export class RetryAfter extends Error {
  override name = "RetryAfter";

  constructor(readonly delay: number, message?: string, options?: ErrorOptions) {
    super(message, options);
  }
}

/** Thrown by a job handler, it runs the job again after `delay` milliseconds and spends no attempt. */
export class Snooze extends Error {
  override name = "Snooze";

  constructor(readonly delay: number) {
    super(`run again in ${delay} ms`);
  }
}
