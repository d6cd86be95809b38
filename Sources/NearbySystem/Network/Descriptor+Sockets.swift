import CLinux
import Glibc

/// The calls that non-blocking sockets of every family share.
extension Descriptor {
  /// Sends what fits, without SIGPIPE. Returns nil when nothing does.
  package func send(_ bytes: UnsafeRawBufferPointer) throws(SystemError) -> Int? {
    try unlessBlocked("send") { Glibc.send(raw, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL)) }
  }

  /// Reads what has arrived. Returns nil when nothing has, and 0 at the end of a connection.
  package func receive(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int? {
    try unlessBlocked("recv") { recv(raw, buffer.baseAddress, buffer.count, 0) }
  }

  /// Tells the other end that nothing more will come.
  func finishSending() { shutdown(raw, Int32(SHUT_WR)) }

  func setOption<Value: BitwiseCopyable>(_ level: Int32, _ name: Int32, to value: Value) throws(SystemError) {
    try checked("setsockopt") {
      withUnsafeBytes(of: value) { setsockopt(raw, level, name, $0.baseAddress, socklen_t($0.count)) }
    }
  }

  /// Nil when the socket does not tell.
  func option<Value: FixedWidthInteger & BitwiseCopyable>(_ level: Int32, _ name: Int32, as _: Value.Type)
    -> Value?
  {
    var (value, size) = (Value.zero, socklen_t(MemoryLayout<Value>.size))
    return getsockopt(raw, level, name, &value, &size) == 0 ? value : nil
  }

  private func unlessBlocked(_ call: String, _ body: () -> Int) throws(SystemError) -> Int? {
    do {
      return try checked(call, body)
    } catch {
      guard error.code == .wouldBlock else { throw error }
      return nil
    }
  }
}
