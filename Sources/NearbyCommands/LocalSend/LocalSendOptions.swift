import Nearby
import NearbyLocalSend
import NearbySystem

extension Option {
  static let localSend: Option = Option("localsend", help: "Also appear to, and receive from, LocalSend apps")
  static let localSendPIN: Option = Option(
    "localsend-pin", value: .text("PIN"), help: "With --localsend, make those apps enter this PIN first")
  static let sendingProtocol: Option = Option(
    "protocol", value: .choice(ProtocolChoice.allCases.map(\.rawValue)),
    help: "Which receivers to look for (default: auto, ours and then LocalSend devices)")
}

/// The values of `--protocol`.
enum ProtocolChoice: String, CaseIterable {
  case auto, nearby
  case localSend = "localsend"
}

extension Invocation {
  var protocolChoice: ProtocolChoice {
    options.choice(.sendingProtocol).flatMap(ProtocolChoice.init) ?? .auto
  }

  /// It is made on first use, beside the identity.
  func localSendCertificate() async throws -> LocalSendCertificate {
    try await withOwnThread(named: "nearby-keys") {
      try LocalSendCertificate(storedAt: settings.identityPath + "-localsend")
    }
  }
}

extension Party {
  static let localSendProtocol: String = ProtocolChoice.localSend.rawValue

  /// A receiver, whose ID is the fingerprint that its certificate is held to.
  init(_ device: LocalSendDevice) {
    self.init(name: device.name, id: device.fingerprint, protocolName: Self.localSendProtocol)
  }
}
