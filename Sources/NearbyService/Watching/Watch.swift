public import FoundationEssentials
package import NearbySystem
public import NearbyTransfer

/// One recipient's part in ``Sender/watch(_:listedBy:toEach:waitsForRecipients:)``.
///
/// It comes with ``ServiceEvent/watch(_:)``: once when it starts, and whenever its ``status`` changes.
public final class Watch: Identifiable, Sendable {
  /// How the copy stands.
  public struct State: Hashable, Sendable, CustomStringConvertible {
    /// A stable word: the name of the member.
    public let description: String

    /// The receiver has confirmed every change that has been seen.
    public static let current: State = State(description: "current")
    /// Changes are on their way, and nothing has failed.
    public static let sending: State = State(description: "sending")
    /// The receiver is away.
    public static let waiting: State = State(description: "waiting")
    /// The receiver is there, but something has failed, is held back, or is away at the source.
    public static let behind: State = State(description: "behind")
  }

  /// What a user would ask of a watch.
  public struct Status: Hashable, Sendable {
    /// How the copy stands.
    public internal(set) var state: State = .sending
    /// The files whose removal waits for ``Watch/releaseRemovals()``.
    public internal(set) var heldRemovals: Int = 0
    /// Whether a pass has run to its end, so that the receiver has said yes to this watch.
    public internal(set) var isPastFirstPass: Bool = false
    /// Whether it has stopped for good: it was cancelled, or its receiver has said no.
    public internal(set) var hasEnded: Bool = false

    package internal(set) var lastCurrentTime: Timestamp?
    package internal(set) var behindSinceTime: Timestamp?

    /// When the copy was last known to be current. While it is, that is when it became so.
    public var lastCurrent: Date? { lastCurrentTime.map(Self.date) }
    /// Since when it has been ``State/behind`` with its receiver there. Nil in any other state.
    public var behindSince: Date? { behindSinceTime.map(Self.date) }

    private static func date(_ time: Timestamp) -> Date {
      Date(timeIntervalSince1970: Double(time.milliseconds) / 1000)
    }
  }

  /// What it sends, by the names at the top of the copy.
  public let names: [FileName]

  private let events: EventSink
  private let latest: Locked<(peer: RemoteDevice, status: Status)>
  private let onRelease: @Sendable () -> Void

  init(
    of names: [FileName], to peer: RemoteDevice, events: EventSink, onRelease: @escaping @Sendable () -> Void
  ) {
    (self.names, self.events, self.onRelease) = (names, events, onRelease)
    latest = Locked((peer, Status()))
    events.send(.watch(self))
  }

  /// The receiver. Until it has answered, this is only what the sender was given.
  public var peer: RemoteDevice { latest.withLock { $0.peer } }
  /// How it stands now.
  public var status: Status { latest.withLock { $0.status } }

  /// Lets the removals that are held now go to the receiver's trash, in a pass that starts at once.
  public func releaseRemovals() { onRelease() }

  func update(peer: RemoteDevice? = nil, _ change: (inout Status) -> Void) {
    let isNews = latest.withLock { latest in
      let before = latest.status
      latest.peer = peer ?? latest.peer
      change(&latest.status)
      return latest.status != before
    }
    if isNews { events.send(.watch(self)) }
  }
}
