import Nearby

/// Somebody to send to: a device from a sender's list, or text that names one.
public struct Recipient: Hashable, Sendable, ExpressibleByStringInterpolation {
  enum Kind: Hashable {
    case named(PeerSelector)
    /// The user has chosen it from a list, which shows whether its name is remembered under another key.
    case picked(RemoteDevice)
    /// It was found nearby, and fits a group.
    case member(RemoteDevice)
    /// It is known and fits a group, but was not found.
    case absent(RemoteDevice)
    case malformed(String)
    case unmatched(pattern: String)
  }

  let kind: Kind

  init(kind: Kind) { self.kind = kind }

  /// A name in any letter case, an ID or its first eight digits, an IP address, or `HOST:PORT`.
  ///
  /// A name means the key that was first met behind it. Text that is none of these fails when it is sent to.
  public init(_ text: String) { kind = PeerSelector(text).map(Kind.named) ?? .malformed(text) }

  /// Reads a literal as ``init(_:)-(String)`` does.
  public init(stringLiteral text: String) { self.init(text) }

  /// A device that the user has chosen from ``Sender/watchNearby(_:)``.
  public init(_ device: RemoteDevice) { kind = .picked(device) }

  /// What is known of it before it has answered.
  package var device: RemoteDevice {
    switch kind {
    case .named(let selector): RemoteDevice(name: selector.description, id: nil)
    case .picked(let device), .member(let device), .absent(let device): device
    case .malformed(let text), .unmatched(let text): RemoteDevice(name: text, id: nil)
    }
  }

  var isPicked: Bool { if case .picked = kind { true } else { false } }

  /// Whether the user has chosen no key for `dial`, by an ID, a remembered name or a list that shows it.
  func leavesKeyOpen(in dial: Dial) -> Bool { if case .member = kind { true } else { dial.written != nil } }

  /// Whether a call to it could reach anybody.
  var mayAnswer: Bool {
    switch kind {
    case .named, .picked, .member: true
    case .absent, .malformed, .unmatched: false
    }
  }
}
