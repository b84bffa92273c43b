// The variables that a loop keeps from every command, and whose values it hides in the record.
import { type Redact, redactor } from "../base/secrets.ts";
import type { Environment, Shell } from "./shell.ts";

export class Secrets {
  private hide: Redact;

  /** `names` are already missing from the shell's environment. The values of `alsoHidden` are only hidden. */
  constructor(
    private readonly env: Environment,
    private readonly shell: Shell,
    readonly names: string[],
    private readonly alsoHidden: string[] = [],
  ) {
    this.hide = this.redactor();
  }

  readonly redact: Redact = (value) => this.hide(value);

  /** Makes secrets of further variables from now on, and returns the values of those that are set. */
  take(names: string[]): Environment {
    this.names.push(...names.filter((name) => !this.names.includes(name)));
    this.shell.withhold(names);
    this.hide = this.redactor();
    return Object.fromEntries(names.filter((name) => name in this.env).map((name) => [name, this.env[name]]));
  }

  private redactor(): Redact {
    return redactor([...this.names, ...this.alsoHidden].map((name) => this.env[name]));
  }
}
