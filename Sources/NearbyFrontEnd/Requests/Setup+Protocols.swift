import Nearby
import NearbyLocalSend
import NearbyQuickShare
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyWeb

/// The protocols that the options plug into the service.
extension Setup {
  /// Not an option, since other users can read a command line.
  private static let pinVariable: String = "NEARBY_LOCALSEND_PIN"

  var pageOptions: WebPageOptions {
    var page = WebPageOptions(port: options.port(.webPort))
    page.address = options.has(.renewAddress) ? .renewed : options.has(.keepAddress) ? .kept : .newForEachRun
    (page.usesHTTPS, page.endsWhenTaken) = (!options.has(.noHTTPS), options.has(.oneDownload))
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
    if !options.has(.webUploads), given.bytes(.noHTTPS) != nil, !given.has(.noHTTPS) {
      throw UsageError("--https is for the web page; add --web")
    }
  }

  var waysIn: [TransferProtocol] {
    let pin = options.text(.localSendPIN).map(\.trimmed).flatMap { $0.isEmpty ? nil : $0 }
    var ways: [TransferProtocol] = [.nearby(port: options.port(.port))]
    if options.has(.localSend) { ways.append(.localSend(pin: pin)) }
    if options.has(.quickShare) { ways.append(.quickShare) }
    if options.has(.webUploads) { ways.append(.webPage(pageOptions)) }
    return ways
  }

  var waysOut: [TransferProtocol] {
    if options.has(.webDownloads) { return [.webPage(pageOptions)] }
    let choice = options.has(.qrCode) ? "quickshare" : options.choice(.sendingProtocol) ?? "auto"
    let localSend = TransferProtocol.localSend(askForPIN: pin, sendsUnencrypted: options.has(.noHTTPS))
    return [.nearby, localSend, .quickShare].filter { choice == "auto" || choice == $0.name.rawValue }
  }

  /// From the environment if it is there, and after that from the user.
  @Sendable private func pin(for transfer: Transfer, afterMisses misses: Int) async throws -> String {
    if misses == 0, let pin = CurrentProcess.environment(Self.pinVariable) {
      return String(decoding: pin, as: UTF8.self).trimmed
    }
    let name = transfer.peer.name
    let prompt: TerminalText = "\(misses == 0 ? "" : "That is not its PIN. ")PIN of \(name, .bold):"
    if let pin = try await user.secret(askedBy: prompt) { return pin.trimmed }
    let problem = misses == 0 ? "asks for a PIN" : "says that the PIN is wrong"
    throw NearbyError(.declined, "\(name) \(problem); set \(Self.pinVariable), or send from a terminal")
  }
}
