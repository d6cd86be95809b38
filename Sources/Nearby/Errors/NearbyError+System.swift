import NearbySystem

extension NearbyError {
  /// Runs `body`, turning a failed system call into a `systemFailure` that starts with `action`.
  static func wrapping<Value>(_ action: String, _ body: () throws -> Value) throws -> Value {
    do {
      return try body()
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "\(action): \(error)", cause: error)
    }
  }
}
