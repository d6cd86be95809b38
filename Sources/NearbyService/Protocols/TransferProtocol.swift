package import NearbyTransfer

/// A way in or out, to list in a receiver's or a sender's options.
///
/// ``nearby`` is our own. `NearbyLocalSend`, `NearbyQuickShare` and `NearbyWeb` each add one. A protocol only moves
/// bytes: consent, names, redialling and events are the same for all.
public struct TransferProtocol: Sendable {
  package let name: ProtocolName
  /// Takes its ports, so that a busy one fails a receiver before any protocol has been announced.
  package var makeListener: (@Sendable (ReceivingContext) async throws -> any OfferListener)?
  /// Makes the sending half, which must load and open nothing until it is used.
  package var makeSender: (@Sendable (SendingContext) -> any ProtocolSender)?
  /// Lets others fetch a source, until the task is cancelled.
  package var serve: (@Sendable (Source, SendingContext) async throws -> Void)?

  package init(_ name: ProtocolName) { self.name = name }
}

/// How a protocol's offers arrive. It passes each to ``ReceivingContext/admit(_:from:code:resumes:withdrawal:)``.
package protocol OfferListener: Sendable {
  /// Reports its endpoint, then takes offers while `body` runs. No transfer of its own is left afterwards.
  func listen(while body: () async throws -> Void) async throws
}

/// How a protocol discovers devices, and what it can promise of them.
package protocol DeviceFinder: Sendable {
  /// Its name in a sentence.
  var title: String { get }
  var defaultPort: UInt16 { get }
  var abilities: ProtocolAbilities { get }
  /// How long after an unknown name appears a second device of that name may still answer: the least,
  /// if the first answered at once.
  var namesakeWait: ClosedRange<Duration> { get }
  /// Whether its devices have keys. If not, a name or a group reaches them only where it is the first protocol.
  var holdsNamesToKeys: Bool { get }

  /// Passes the whole list to `show` each time that it changes, until the task is cancelled.
  func discover(_ show: @escaping @Sendable ([RemoteDevice]) -> Void) async throws
}

extension DeviceFinder {
  package var holdsNamesToKeys: Bool { true }
}

/// How a protocol sends to the devices that it finds.
package protocol ProtocolSender: DeviceFinder {
  /// Reaches whoever `dial` leads to, tells the job's call who that is, and sends over that one link.
  func send(_ job: SendJob, by dial: Dial) async throws -> TransferSummary
}

/// What a protocol can promise beyond saving files.
package struct ProtocolAbilities: OptionSet, Sendable {
  package static let checking: Self = Self(rawValue: 1 << 0)
  package static let updating: Self = Self(rawValue: 1 << 1)
  package static let comparisonCode: Self = Self(rawValue: 1 << 2)
  /// The receiver confirms that each file is on its disk.
  package static let durability: Self = Self(rawValue: 1 << 3)
  package static let resuming: Self = Self(rawValue: 1 << 4)
  package static let mirroring: Self = Self(rawValue: 1 << 5)
  /// The receiver announces which of an offer's features it honours.
  package static let features: Self = Self(rawValue: 1 << 6)

  package let rawValue: Int

  package init(rawValue: Int) { self.rawValue = rawValue }
}
