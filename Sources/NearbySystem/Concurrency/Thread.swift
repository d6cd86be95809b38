import CLinux
import Glibc

/// Starts a detached thread. `name` shows in profilers, cut to 15 bytes.
package func startThread(named name: String, _ body: @escaping @Sendable () -> Void) throws(SystemError) {
  final class Start {
    let name: String
    let body: @Sendable () -> Void

    init(name: String, body: @escaping @Sendable () -> Void) {
      self.name = name
      self.body = body
    }
  }

  let start = Unmanaged.passRetained(Start(name: name, body: body))
  var thread = pthread_t()
  let code = pthread_create(
    &thread, nil,
    { pointer in
      let start = Unmanaged<Start>.fromOpaque(pointer!).takeRetainedValue()
      clinux_name_this_thread(start.name)
      start.body()
      return nil
    }, start.toOpaque())
  guard code == 0 else {
    start.release()
    throw SystemError("pthread_create", SystemError.Code(rawValue: code))
  }
  pthread_detach(thread)
}
