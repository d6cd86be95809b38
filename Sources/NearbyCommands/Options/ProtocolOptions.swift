import Nearby
import NearbyLocalSend
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyWeb

/// The options that plug protocols into the service.
extension Option {
  static let sendingProtocol: Option = Option(
    "protocol", value: .choice(["auto", "nearby", "localsend"]),
    help: "Which receivers to look for (default: auto, ours and then LocalSend devices)")
  static let localSend: Option = Option("localsend", help: "Also appear to, and receive from, LocalSend apps")
  static let localSendPIN: Option = Option(
    "localsend-pin", value: .text("PIN"), help: "With --localsend, make those apps enter this PIN first")
  static let webDownloads: Option = Option(
    "web", help: "Offer the files on a web page until stopped, and print its address and QR code",
    rivals: [
      "list", "into", "update", "check", "remove-source", "verify", "archive", "backup", "keep-newer",
      "checksum",
    ], isConfigurable: false)
  static let webUploads: Option = Option(
    "web", help: "Also take uploads from a web page, and print its address and QR code")
  static let webPort: Option = Option(
    "web-port", value: .port, help: "The web page's port (default: 24817, or any free one if that is taken)")
  static let https: Option = Option("https", help: "Encrypt the page, under a certificate of its own")
  static let keepAddress: Option = Option(
    "keep-address", help: "Give the page the same address each run, for a bookmark")
  static let renewAddress: Option = Option(
    "renew-address", help: "Replace that address, so that the old one stops working", isConfigurable: false)
  static let oneDownload: Option = Option(
    "once", "1", help: "With --web, exit after one whole download", rivals: ["share"], isConfigurable: false)
}

extension Invocation {
  /// Not an option, since other users can read a command line.
  private static let pinVariable: String = "NEARBY_LOCALSEND_PIN"

  var pageOptions: WebPageOptions {
    var page = WebPageOptions(port: options.port(.webPort))
    page.address = options.has(.renewAddress) ? .renewed : options.has(.keepAddress) ? .kept : .newForEachRun
    (page.usesHTTPS, page.endsAfterOne) = (options.has(.https), options.has(.oneDownload))
    return page
  }

  /// Defaults for the page wait for a run that has one. On the command line, `wanted` must not go unheeded.
  func checkPageOptions(_ wanted: [Option], canKeepAddress: Bool) throws(UsageError) {
    let given = options.withoutDefaults
    if !canKeepAddress, let option = [Option.keepAddress, .renewAddress].first(where: given.has) {
      throw UsageError("--\(option.name) needs --share --web: an old link must not open the next files")
    }
    if !options.has(.webUploads), let option = wanted.first(where: given.has) {
      throw UsageError("--\(option.name) is for the web page; add --web")
    }
  }

  var waysIn: [TransferProtocol] {
    let pin = options.text(.localSendPIN).map(\.trimmed).flatMap { $0.isEmpty ? nil : $0 }
    var ways: [TransferProtocol] = [.nearby(port: options.port(.port))]
    if options.has(.localSend) { ways.append(.localSend(pin: pin)) }
    if options.has(.webUploads) { ways.append(.webPage(pageOptions)) }
    return ways
  }

  var waysOut: [TransferProtocol] {
    if options.has(.webDownloads) { return [.webPage(pageOptions)] }
    let choice = options.choice(.sendingProtocol) ?? "auto"
    return [.nearby, .localSend(askForPIN: pin)].filter { choice == "auto" || choice == $0.name.rawValue }
  }

  /// From the environment if it is there, and after that from the user.
  @Sendable private func pin(for transfer: Transfer, afterMisses misses: Int) async throws -> String {
    if misses == 0, let pin = CurrentProcess.environment(Self.pinVariable) {
      return String(decoding: pin, as: UTF8.self).trimmed
    }
    let name = transfer.peer.name
    do {
      guard output.console.canAsk else { throw ConsoleError.noTerminal }
      let prompt: TerminalText = "\(misses == 0 ? "" : "That is not its PIN. ")PIN of \(name, .bold):"
      return try await output.console.readSecret(prompt).trimmed
    } catch is ConsoleError {
      let problem = misses == 0 ? "asks for a PIN" : "says that the PIN is wrong"
      throw NearbyError(.declined, "\(name) \(problem); set \(Self.pinVariable), or send from a terminal")
    }
  }
}

extension ProtocolName {
  /// Its name in a sentence. Nil for our own, which goes without saying.
  var title: String? { self == .nearby ? nil : self == .localSend ? "LocalSend" : rawValue }
}
