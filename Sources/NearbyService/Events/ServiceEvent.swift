import NearbySystem
public import NearbyTransfer

/// Something that happened to a ``Receiver`` or a ``Sender``, by any protocol.
///
/// Events come in order and one at a time, on whichever thread reports them, and the work waits for the handler. To
/// read them as an `AsyncSequence`, pass the `yield` of an `AsyncStream`'s continuation. Later versions may add
/// cases, so a `switch` needs a `default`.
@nonexhaustive
public enum ServiceEvent: Sendable {
  /// Takes each event.
  public typealias Handler = @Sendable (ServiceEvent) -> Void

  /// A protocol has begun to take calls.
  case listening(Endpoint)
  /// A step in one transfer.
  case transfer(Transfer, Transfer.Event)
  /// A watch has started, or its ``Watch/status`` has changed.
  case watch(Watch)
  /// The unfinished data in a receiver's folder when it starts, if there is any or some has just expired.
  case leftovers(Leftovers)
  /// A receiver has started, and takes nothing for now: its disk is away.
  case hindered(NearbyError)
  /// What ``Sender/Options/removesSource`` did.
  case sourceRemoved(Source.Removal)
  /// Something that a user would want to know, though nothing failed. It may hold a peer's text.
  case notice(String)
  /// A step that matters only to someone who is tracing a problem. It may hold a peer's text.
  case trace(String)
}

/// Where one protocol takes calls.
public struct Endpoint: Hashable, Sendable {
  /// The protocol.
  public let protocolName: ProtocolName
  /// Its TCP port.
  public let port: UInt16
  /// The address to open, for a protocol that browsers speak. Whoever knows it may call.
  public let url: String?
  /// What such a page is served under, unless it is plain HTTP.
  public package(set) var certificate: Certificate?

  /// How a client can tell a page's self-signed certificate from any other.
  public struct Certificate: Hashable, Sendable {
    /// The SHA-256 of the whole certificate, which browsers show.
    public let fingerprint: [UInt8]
    /// That of its public key, as curl's `--pinnedpubkey` takes it.
    public let pin: String

    package init(fingerprint: [UInt8], pin: String) { (self.fingerprint, self.pin) = (fingerprint, pin) }
  }

  package init(_ protocolName: ProtocolName, port: UInt16, url: String? = nil) {
    self.protocolName = protocolName
    self.port = port
    self.url = url
  }
}

/// Passes events from any thread to one handler, one at a time.
package final class EventSink: Sendable {
  private let handler: ServiceEvent.Handler
  private let turn: Locked<Void> = Locked(())

  package init(_ handler: @escaping ServiceEvent.Handler) { self.handler = handler }

  package func send(_ event: ServiceEvent) { turn.withLock { _ in handler(event) } }
}
