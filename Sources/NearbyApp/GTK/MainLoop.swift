import CAdwaita
import Dispatch
import Glibc

/// Has GLib's loop run the main actor's tasks. Call it before any is started.
func runMainActorOnGLib() {
  g_unix_fd_add(
    _dispatch_get_main_queue_handle_4CF(), G_IO_IN,
    { descriptor, _, _ in
      var count: UInt64 = 0
      _ = read(descriptor, &count, MemoryLayout<UInt64>.size)
      _dispatch_main_queue_callback_4CF(nil)
      return 1
    }, nil)
}

/// A closure that C can hold by a pointer.
@MainActor private final class Callback<Argument, Outcome> {
  let run: (Argument) -> Outcome

  init(_ run: @escaping (Argument) -> Outcome) { self.run = run }
}

private typealias SignalHandler = Callback<UnsafePointer<GValue>, Bool>
private typealias Completion = Callback<OpaquePointer?, Void>

/// Handles a signal for as long as `object` lives. `run` gets its arguments, and returns whether it was handled.
@MainActor func connect(
  _ object: UnsafeMutableRawPointer?, _ signal: String,
  handling run: @escaping (UnsafePointer<GValue>) -> Bool
) {
  let handler = Unmanaged.passRetained(SignalHandler(run)).toOpaque()
  let closure = g_closure_new_simple(guint(MemoryLayout<GClosure>.size), handler)
  g_closure_add_finalize_notifier(closure, handler, release)
  g_closure_set_marshal(closure, marshal)
  g_signal_connect_closure(object, signal, closure, 0)
}

@MainActor func connect(
  _ object: UnsafeMutableRawPointer?, _ signal: String, _ run: @escaping @MainActor () -> Void
) {
  connect(object, signal) { _ in
    run()
    return true
  }
}

/// Awaits one of GIO's asynchronous calls. `finish` reads its result, which lives no longer than that.
@MainActor func awaiting<Value: Sendable>(
  _ begin: (GAsyncReadyCallback, UnsafeMutableRawPointer) -> Void, finish: @escaping (OpaquePointer?) -> Value
) async -> Value {
  await withCheckedContinuation { continuation in
    begin(
      complete, Unmanaged.passRetained(Completion { continuation.resume(returning: finish($0)) }).toOpaque())
  }
}

private func release(_ handler: gpointer?, _: UnsafeMutablePointer<GClosure>?) {
  if let handler { Unmanaged<SignalHandler>.fromOpaque(handler).release() }
}

private func marshal(
  _ closure: UnsafeMutablePointer<GClosure>?, _ result: UnsafeMutablePointer<GValue>?, _: guint,
  _ values: UnsafePointer<GValue>?, _: gpointer?, _: gpointer?
) {
  guard let data = closure?.pointee.data, let values else { return }
  let handler = Unmanaged<SignalHandler>.fromOpaque(data).takeUnretainedValue()
  // The first value is the emitter.
  nonisolated(unsafe) let arguments = values + 1
  let isHandled = MainActor.assumeIsolated { handler.run(arguments) }
  if result?.pointee.g_type == CADWAITA_TYPE_BOOLEAN { g_value_set_boolean(result, isHandled.c) }
}

private func complete(_: UnsafeMutablePointer<GObject>?, _ result: OpaquePointer?, _ data: gpointer?) {
  let completion = data.map { Unmanaged<Completion>.fromOpaque($0).takeRetainedValue() }
  nonisolated(unsafe) let result = result
  MainActor.assumeIsolated { completion?.run(result) }
}

extension Bool {
  var c: gboolean { self ? 1 : 0 }
}
