import NearbySystem

typealias Faults = @Sendable (_ call: String) -> SystemError.Code?

/// Fails `call` with `code` from its `nth` use on.
func failing(_ call: String, from nth: Int = 1, with code: SystemError.Code) -> Faults {
  let count = Locked(0)
  return { name in
    guard name == call else { return nil }
    return count.withLock {
      $0 += 1
      return $0 >= nth ? code : nil
    }
  }
}

/// Records the file-system calls of some names, and fails none.
final class CallLog: Sendable {
  private let names: Set<String>
  private let log = Locked<[String]>([])

  init(of names: Set<String>) { self.names = names }

  var calls: [String] { log.withLock { $0 } }

  @Sendable func note(_ call: String) -> SystemError.Code? {
    if names.contains(call) { log.withLock { $0.append(call) } }
    return nil
  }
}
