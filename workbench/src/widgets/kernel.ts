// How a widget asks its kernel. agent_drills/notebook/transport.py is the other end.

import type { Document } from "../panel/document";

/** What anywidget gives a script. `State` is the widget's traits. */
export interface Model<State = unknown> {
  get<Name extends keyof State>(name: Name): State[Name];
  on(event: string, listener: (message: Message) => void): void;
  off(event: string, listener: (message: Message) => void): void;
  send(message: object): void;
  /** Only Jupyter's own front ends have the open document here. */
  widget_manager?: { context?: Document };
}

export interface Widget<State> {
  model: Model<State>;
  el: HTMLElement;
}

type Message = { id: string; heard: true } | { id: string; reply: unknown };

export interface Listener {
  onHeard?(): void;
  /** The kernel is busy with a cell, and will reply later, or has gone, and never will. */
  onSilence?(): void;
}

const SILENCE_MS = 2000;

/** Gives null if the Python that was to answer raised. */
export function ask<Reply>(
  model: Model,
  request: object,
  { onHeard, onSilence = () => {} }: Listener,
): Promise<Reply | null> {
  const id = Math.random().toString(36).slice(2);
  const silence = setTimeout(onSilence, SILENCE_MS);
  const stopWatching = whenKernelGoes(model, onSilence);
  return new Promise((resolve) => {
    const listen = (message: Message) => {
      if (message.id !== id) return;
      clearTimeout(silence);
      if ("heard" in message) return onHeard?.();
      model.off("msg:custom", listen);
      stopWatching();
      resolve(message.reply as Reply | null);
    };
    model.on("msg:custom", listen);
    try {
      model.send({ id, request });
    } catch {
      // The connection is closed, which the silence reports.
    }
  });
}

/** Only Jupyter's own front ends tell. Gives a function that stops the watching. */
export function whenKernelGoes(model: Model, onGone: () => void): () => void {
  const session = model.widget_manager?.context?.sessionContext;
  const onChange = () => onGone();
  const onStatus = (_: unknown, status: string) => {
    if (["restarting", "autorestarting", "dead"].includes(status)) onGone();
  };
  session?.kernelChanged.connect(onChange);
  session?.statusChanged.connect(onStatus);
  return () => {
    session?.kernelChanged.disconnect(onChange);
    session?.statusChanged.disconnect(onStatus);
  };
}
