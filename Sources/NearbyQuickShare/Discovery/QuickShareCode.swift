import Nearby
public import NearbyService
import NearbySystem

/// What a QR code holds that makes an Android phone show itself, whoever it is otherwise visible to.
///
/// Show ``url`` as a QR code, and pass the value to `Sender.recipient(scanning:within:)`.
public struct QuickShareCode: Sendable {
  /// The text of the QR code. A phone opens it in Quick Share, and fetches nothing from that address.
  public let url: String

  let token: [UInt8]
  let nameKey: [UInt8]

  /// Makes a new one.
  ///
  /// - Throws: `NearbyError` when OpenSSL fails.
  public init() throws {
    // Programs differ on whether the third byte is always 2 or gives Y's parity. An even Y suits both.
    var point = try EphemeralKey().point
    while point.y[31] & 1 == 1 { point = try EphemeralKey().point }
    try self.init(key: [0, 0, 2] + point.x)
  }

  /// The private key is not kept. Its one use is a signature that skips the phone's prompt, which shows the PIN.
  init(key: [UInt8]) throws {
    url = "https://quickshare.google/qrcode#key=" + Base64URL.encode(key)
    token = try Primitives.derive(from: key, salt: [], info: Array("advertisingContext".utf8), count: 16)
    nameKey = try Primitives.derive(from: key, salt: [], info: Array("encryptionKey".utf8), count: 16)
  }

  /// The name of the device, if it says that it has scanned this code. Anyone who hears that can repeat it.
  func name(ofScanner info: EndpointInfo) -> String? {
    guard let proof = info.scanProof else { return nil }
    if proof == token { return info.shownName }
    return Primitives.opening(proof, key: nameKey, associatedData: token).map {
      DeviceName.fitting(String(decoding: $0, as: UTF8.self))
    }
  }
}

extension Sender {
  /// Waits until a phone has scanned `code`, and returns it for `send(_:to:)`.
  ///
  /// Another device on the network can pass for that phone. So a send to it always calls the options' `confirm`, with
  /// the PIN as the transfer's code, and no contents leave before a yes.
  ///
  /// - Parameters:
  ///   - code: The code that the user is being shown.
  ///   - time: How long to wait. Nil is until the task is cancelled.
  /// - Returns: The phone.
  /// - Throws: `CancellationError`, or `NearbyError`: `peerNotFound` when the time is over, and `invalidArgument`
  ///   unless the sender's options list Quick Share.
  public func recipient(scanning code: QuickShareCode, within time: Duration? = nil) async throws -> Recipient
  {
    guard let way = senders[.quickShare] as? QuickShareSender else {
      throw NearbyError(.invalidArgument, "the sender's options do not list the protocol 'quickshare'")
    }
    guard let phone = try await withTimeout(time, { try await way.scanner(of: code) }) else {
      throw NearbyError(.peerNotFound, "no phone has answered the code; it must be on the same network")
    }
    return Recipient(phone)
  }
}
