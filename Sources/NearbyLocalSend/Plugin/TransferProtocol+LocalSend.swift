import Nearby
import NearbyHTTPServer
public import NearbyService
import NearbySystem

extension ProtocolName {
  /// The protocol of the LocalSend apps.
  public static let localSend: ProtocolName = ProtocolName(rawValue: "localsend")
}

extension TransferProtocol {
  /// Gives the PIN that the receiver of a transfer asks for, or throws. It is told how many have been wrong.
  public typealias PINProvider = @Sendable (Transfer, _ misses: Int) async throws -> String

  /// Sends to, and receives from, the LocalSend apps, with no PIN.
  public static var localSend: TransferProtocol { localSend() }

  /// Sends to, and receives from, the LocalSend apps. Their senders are never trusted, and nothing resumes.
  ///
  /// - Parameters:
  ///   - pin: What senders must enter before their offer is read.
  ///   - askForPIN: Called when a receiver wants a PIN. Without it, such a transfer is declined.
  ///   - sendsUnencrypted: Whether to send to a device that has encryption switched off, for anyone on the network
  ///     to read. Otherwise that fails as `unsupported`.
  public static func localSend(
    pin: String? = nil, askForPIN: PINProvider? = nil, sendsUnencrypted: Bool = false
  ) -> TransferProtocol {
    var way = TransferProtocol(.localSend)
    way.makeListener = { try await LocalSendListener(pin: pin, context: $0) }
    way.makeSender = {
      LocalSendProtocolSender(askForPIN: askForPIN, sendsUnencrypted: sendsUnencrypted, context: $0)
    }
    return way
  }
}

extension SelfSignedCertificate.Profile {
  /// Shaped like the app's own. The apps keep their favourites by its fingerprint.
  static let localSend: Self = Self(
    subject: "LocalSend User", keyType: .rsa2048, fileTitle: "nearby-localsend")
}

extension SelfSignedCertificate {
  /// The one by which LocalSend apps know a device, as a server and as a client.
  static func of(_ device: LocalDevice) async throws -> Self {
    try await of(.localSend, storedAt: device.path(of: .localSendCertificate))
  }
}
