import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer
import NearbyWeb

/// Prints the service's events, whichever protocol they come by.
final class EventPrinter: Sendable {
  private struct State {
    var reports: [Transfer.ID: TransferReport] = [:]
    var passes: [DeviceID?: PassLines] = [:]
    var messages: MessagePrinter
    var tally: GroupTally?
    var board: GroupBoard?
    var served: Offer?
    var shared: TerminalText?
  }

  private let invocation: Invocation
  private let device: LocalDevice
  private let receiving: ReceiveRequest?
  private let state: Locked<State>

  private var folder: BytePath? { receiving?.folder }
  private var output: CommandOutput { invocation.output }

  init(_ invocation: Invocation, as device: LocalDevice, receiving: ReceiveRequest? = nil) {
    self.invocation = invocation
    self.device = device
    self.receiving = receiving
    state = Locked(State(messages: MessagePrinter(invocation)))
  }

  /// Prints the transfers that `send` runs as those of one group, with a tally however it ends.
  func printing<Value>(
    _ offer: @autoclosure () -> Offer, to recipients: [Recipient], _ send: () async throws -> Value
  ) async rethrows -> Value {
    var seen: Set<Recipient> = []
    let recipients = recipients.filter { seen.insert($0).inserted }
    guard recipients.count > 1 else { return try await send() }
    let board = GroupBoard(of: recipients, offer: offer(), on: output)
    state.withLock { ($0.tally, $0.board) = (GroupTally(of: recipients), board) }
    defer {
      board?.remove()
      state.withLock { $0.tally }?.print(for: invocation, evenIfAllWell: board != nil)
    }
    return try await send()
  }

  /// Says what a page will offer.
  func expect(serving offer: Offer) { state.withLock { $0.served = offer } }

  /// Says what is at the top of a share.
  func expect(sharing names: [FileName]) {
    state.withLock { $0.shared = names.title() }
  }

  @Sendable func print(_ event: ServiceEvent) {
    switch event {
    case .transfer(let transfer, let step): state.withLock { print(step, of: transfer, in: &$0) }
    case .listening(let endpoint): print(endpoint)
    case .watch: break
    case .leftovers(let leftovers): print(leftovers)
    case .hindered(let error): output.notice(NearbyError(reporting: error).message)
    case .sourceRemoved(let removal): print(removal)
    case .notice(let sentence): output.notice(sentence)
    case .trace(let sentence): output.step("\(sentence)")
    }
  }

  private func print(_ event: Transfer.Event, of transfer: Transfer, in state: inout State) {
    if transfer.isLaterPass, !output.isJSON, output.detail < .verbose, state.reports[transfer.id] == nil {
      if state.passes.count >= CommandLimits.passTroubles { state.passes = [:] }
      let lines = state.passes[transfer.peer.id] ?? PassLines(output: output)
      state.passes[transfer.peer.id] = lines
      return lines.print(event, of: transfer)
    }
    let report =
      state.reports[transfer.id]
      ?? TransferReport(
        of: transfer, invocation: invocation, isOneOfSeveral: state.tally != nil,
        isOnBoard: state.board != nil)
    state.board?.show(event, of: transfer)
    if event.isLast { state.tally?.note(transfer) }
    report.print(event)
    if case .finished = event, transfer.offer.isWatch, !transfer.isLaterPass, transfer.direction == .outgoing
    {
      output.message("Watching for changes; Ctrl-C stops")
    }
    if case .text(let text) = event {
      do {
        try state.messages.print(text, of: transfer)
      } catch {
        transfer.stop(because: NearbyError(wrapping: error))
      }
    }
    state.reports[transfer.id] = event.isLast ? nil : report
  }

  private func print(_ endpoint: Endpoint) {
    let isHidden = receiving?.options.isVisible == false
    if let page = PageStatus(endpoint) { return print(page) }
    if let title = endpoint.protocolName.title {
      return output.message(
        "\(isHidden ? "Reachable by" : "Visible to") \(title) apps on port \(endpoint.port)")
    }
    output.event("ready") {
      $0.add("name", device.name)
      $0.add("id", device.id.description)
      $0.add("port", endpoint.port)
    }
    let me = RemoteDevice(name: device.name, id: device.id).text
    if let shared = state.withLock({ $0.shared }) {
      return output.message(
        "Sharing \(shared) as \(me) on port \(endpoint.port)\n  To fetch: nearget --from \(shellQuoted(device.name))"
      )
    }
    let place: TerminalText = folder.map { "\(bytes: $0.bytes, .bold)" } ?? "standard output"
    output.message("Receiving as \(me) on port \(endpoint.port)\(isHidden ? ", hidden" : ""), into \(place)")
  }

  private func print(_ page: PageStatus) {
    output.show(page, offering: state.withLock { $0.served?.headline ?? $0.shared })
    if receiving?.limitedBy != nil {
      output.notice("a browser has no ID, so --trusted-only and --from decline every upload")
    }
  }

  private func print(_ leftovers: Leftovers) {
    let days = FileLimits.partialLifetimeDays
    if leftovers.expiredFileCount > 0 {
      output.notice(
        "deleted \(Quantity.count(leftovers.expiredFileCount, "unfinished file")) after \(days) days")
    }
    guard leftovers.fileCount > 0, let folder else { return }
    output.notice(
      "keeping \(Quantity.count(leftovers.fileCount, "unfinished file")) (\(Quantity.bytes(leftovers.byteCount))) "
        + "in \(folder.appending(FileName.partialFolder)) for up to \(days) days, to resume from")
  }

  private func print(_ removal: Source.Removal) {
    if removal.removedCount > 0 {
      output.success("Removed \(Quantity.count(removal.removedCount, "file")) here")
    }
    guard !removal.kept.isEmpty else { return }
    for file in removal.kept {
      let sentence = "kept \(file.path): \(file.reason)"
      output.event("notice") { $0.add("message", sentence) }
      output.complain(sentence)
    }
    output.fail(
      NearbyError(
        .sourceKept,
        "\(Quantity.count(removal.kept.count, "file")) arrived but could not be removed here"
          + (removal.kept.contains(where: \.lacksTraits)
            ? "; --archive carries ACLs, and --force removes what a copy lacks" : "")))
  }
}
