// The machine at one step, as `cost/src/step/picture/data.rs` describes it.

export interface Picture {
  step: number;
  focus: { thread: number; frame: number } | null;
  /** Innermost first. */
  frames: Frame[];
  depth: number;
  globals: Slot[];
  heap: { objects: HeapObject[]; has_more: boolean; bytes: number; freed: number };
}

export interface Frame {
  index: number;
  function: string;
  slots: Slot[];
  /** The frames that it has opened for calls that are yet to be made. */
  building: { callee: string; slots: Slot[] }[];
}

export interface Slot {
  name: string;
  role: string;
  type: string;
  value: string;
  /** The id of the object that it points at. */
  target: number | null;
  in_use: boolean;
}

export type HeapObject = {
  id: number;
  type: string;
  references: number;
  bytes: number;
  value: string;
  members: Slot[];
  more: number;
} & (
  | { kind: "string" | "array" | "list" | "record" }
  | { kind: "slice"; length: number; array: number | null; start: number }
  | { kind: "channel"; capacity: number; senders: number[]; receivers: number[] }
);
