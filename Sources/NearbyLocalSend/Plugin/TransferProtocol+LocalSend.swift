import Nearby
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
  public static func localSend(pin: String? = nil, askForPIN: PINProvider? = nil) -> TransferProtocol {
    var way = TransferProtocol(.localSend)
    way.makeListener = { try await LocalSendListener(pin: pin, context: $0) }
    way.makeSender = { LocalSendProtocolSender(askForPIN: askForPIN, context: $0) }
    return way
  }
}

extension LocalSendCertificate {
  /// The one beside the device's key, made on first use. A device that stores no key gets a new one.
  static func of(_ device: LocalDevice) async throws -> LocalSendCertificate {
    try await withOwnThread(named: "nearby-keys") {
      guard let folder = device.settingsFolder else { return try LocalSendCertificate() }
      return try LocalSendCertificate(storedAt: LocalDevice.identityPath(in: folder) + "-localsend")
    }
  }
}
