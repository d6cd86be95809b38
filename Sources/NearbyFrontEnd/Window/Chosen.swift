import NearbyQuickShare
package import NearbyService
package import NearbySystem
import NearbyWeb

/// What has been dropped, picked or pasted in a window.
package enum Chosen: Equatable, Sendable {
  /// How it leaves: to a listed device, on a page, or to the phone that scans Quick Share's code.
  package enum Route: Sendable { case device, page, scan }

  /// By their absolute paths.
  case files([BytePath])
  case text(String)
  case picture(png: [UInt8])

  fileprivate var contents: Clipboard.Contents {
    switch self {
    case .files(let paths): .files(paths)
    case .text(let text): .text(text)
    case .picture(let bytes): .data(bytes, extension: "png")
    }
  }
}

extension Setup {
  /// What `config` may say of a window's sends. A drop is a plain send, so nothing that replaces, removes or redirects.
  private static let windowOptions: [Option] = [
    .name, .interface, .radio, .directWiFi, .sendingProtocol, .noHTTPS, .webPort, .noHistory, .timeout,
    .retry,
    .verify, .exclude, .excludeFrom, .gitignore, .followLinks, .limit, .compress,
  ]

  /// For sending from a window, with `nearsend`'s defaults. It reads `config`.
  package init(forWindowIn settings: SettingsFolder, for user: any User) throws {
    let defaults = try settings.defaults(for: .nearsend).keeping(Self.windowOptions)
    try defaults.checkFaults()
    self.init(OptionValues().over(defaults), in: settings, for: user)
  }

  /// How to look for, and call, the devices of every protocol.
  package var senderOptions: Sender.Options {
    var sending = askingOptions
    sending.protocols = waysOut
    return sending
  }

  /// What to send, and how.
  package func sending(_ chosen: Chosen, by route: Chosen.Route) async throws -> (Payload, Sender.Options) {
    var given = options
    try given.set(.clipboard, isOn: true) { $0 }
    let payload = try await Payload(given, input: StandardInput(signals: nil), pasted: chosen.contents)
    var sending = senderOptions
    if route != .device { sending.protocols = [route == .page ? .webPage(pageOptions) : .quickShare] }
    sending.transfer = payload.transfer
    return (payload, sending)
  }
}
