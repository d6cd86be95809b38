import NearbyFiles
import NearbySystem

/// A file that a foreign sender has begun. Several connections may want it, and the latest has the turn.
///
/// Its variables change only inside `during`, which admits one task at a time.
final class ForeignFile: @unchecked Sendable {
  private struct Turns {
    var latest: Int = 0
    var isBusy: Bool = false
  }

  let node: Int
  /// Nil for a stream.
  let size: UInt64?
  /// Nil until it is begun, and again when it starts afresh.
  var incoming: (any IntakeFile)?
  /// Set while the sender confirms it. The incoming file is opened only then.
  var earlier: EarlierCopy?
  /// The most that has ever been held, which is what progress shows.
  var countedBytes: UInt64 = 0
  var isSettled: Bool = false

  private let turns: Monitor<Turns> = Monitor(Turns())
  private let heldBytes: Locked<UInt64> = Locked(0)

  init(node: Int, size: UInt64?) {
    self.node = node
    self.size = size
  }

  /// How much is held. It can be read at any time.
  var length: UInt64 {
    get { heldBytes.withLock { $0 } }
    set { heldBytes.withLock { $0 = newValue } }
  }

  /// Returns a new turn, and ends all earlier ones.
  func takeOver() -> Int {
    turns.update { turns in
      turns.latest += 1
      return turns.latest
    }
  }

  func during<Value>(_ turn: Int, _ body: () async throws -> Value) async throws -> Value {
    try await turns.wait { (turns: inout Turns) -> Void? in
      guard turns.latest == turn else {
        throw NearbyError(.linkLost, "a later request has taken the file over")
      }
      return exchange(&turns.isBusy, with: true) ? nil : ()
    }
    defer { turns.update { $0.isBusy = false } }
    return try await body()
  }
}
