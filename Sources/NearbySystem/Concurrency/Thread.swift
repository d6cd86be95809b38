import CLinux
import Glibc

/// Starts a detached thread. `name` shows in profilers, cut to 15 bytes.
package func startThread(named name: String, _ body: @escaping @Sendable () -> Void) throws {
  final class Start {
    let name: String
    let body: @Sendable () -> Void

    init(name: String, body: @escaping @Sendable () -> Void) {
      self.name = name
      self.body = body
    }
  }

  let start = Unmanaged.passRetained(Start(name: name, body: body))
  do {
    try ResourceLimits.withRoomForThread {
      let thread = try createThread(with: start.toOpaque()) { pointer in
        let start = Unmanaged<Start>.fromOpaque(pointer!).takeRetainedValue()
        clinux_name_this_thread(start.name)
        start.body()
        ResourceLimits.threadEnded()
        return nil
      }
      pthread_detach(thread)
    }
  } catch {
    start.release()
    throw error
  }
}

func createThread(
  with argument: UnsafeMutableRawPointer,
  running body: @convention(c) (UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer?
) throws(SystemError) -> pthread_t {
  var thread = pthread_t()
  let code = pthread_create(&thread, nil, body, argument)
  guard code == 0 else { throw SystemError("pthread_create", SystemError.Code(rawValue: code)) }
  return thread
}
