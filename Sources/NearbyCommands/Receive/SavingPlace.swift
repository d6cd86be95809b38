import Nearby
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// Where `nearrecv` puts what it accepts: a folder, or standard output.
struct SavingPlace: Sendable {
  /// Nil under `--stdout`.
  let inbox: Inbox?
  private let sortsBySender: Bool
  private let sizeLimit: UInt64?

  /// Opens the folder, creating it where that is allowed.
  init(_ invocation: Invocation) async throws {
    let options = invocation.options
    sortsBySender = options.has(.bySender)
    sizeLimit = options.size(.maxSize)
    guard !options.has(.stdout) else {
      inbox = nil
      return
    }
    let chosen = (options.operands.first ?? options.bytes(.dir)).map(BytePath.init)
    let policies: [Inbox.ConflictPolicy] = [.rename, .overwrite, .skip]
    var settings = Inbox.Options()
    settings.conflictPolicy = policies.first { $0.description == options.choice(.onConflict) } ?? .rename
    settings.flushes = !options.has(.noSync)
    settings.createsParents = chosen == nil
    settings.protectedPaths = [LocalPath(raw: invocation.settings.path)]
    let folder = chosen ?? invocation.settings.downloadFolder.appending("Nearby")
    inbox = try await Inbox(LocalPath(raw: folder), options: settings)
  }

  var canResume: Bool { inbox != nil }

  var text: TerminalText { inbox.map { "\(bytes: $0.folder.bytes, .bold)" } ?? "standard output" }

  /// The folder below the inbox, and the size limit, for one sender's transfer.
  func options(for sender: Party) throws -> IncomingTransfer.Options {
    var options = IncomingTransfer.Options()
    options.sizeLimit = sizeLimit
    if sortsBySender { options.folder = try RelativePath(Self.folderName(for: sender)) }
    return options
  }

  func transfer(of offer: Offer, from peer: Peer, report: TransferReport) throws -> IncomingTransfer {
    let options = try options(for: report.party)
    guard let inbox else {
      return IncomingTransfer(
        accepting: offer, from: peer, writingTo: Self.writeOut, options: options, onEvent: report.handle)
    }
    return IncomingTransfer(
      accepting: offer, from: peer, into: inbox, allowing: [offer.intent], options: options,
      onEvent: report.handle)
  }

  /// Shows a message. Under `--stdout` it is the data, and a pipe gets it byte for byte.
  func deliver(_ text: String, report: TransferReport) throws {
    guard inbox == nil, Terminal(.standardOutput) == nil else { return try report.received(text: text) }
    try Array(text.utf8).withUnsafeBytes(Self.writeOut)
  }

  /// Where a transfer's top-level entries are: sorted, and in a form that no command takes for an option.
  func paths(of summary: TransferSummary) -> [BytePath] {
    guard let folder = inbox?.folder.raw else { return [] }
    let root = folder.isAbsolute ? folder : (CurrentProcess.workingFolder ?? ".").appending(folder)
    return summary.savedPaths.map { root.appending($0.raw) }.sorted()
  }

  /// Says how much unfinished data waits in the folder, and deletes what has expired.
  func reportLeftovers(to output: CommandOutput) async {
    guard let inbox, let leftovers = try? await inbox.sweep() else { return }
    let days = TransferLimits.partialLifetimeDays
    if leftovers.expiredFileCount > 0 {
      output.notice(
        "deleted \(Quantity.count(leftovers.expiredFileCount, "unfinished file")) after \(days) days")
    }
    guard leftovers.fileCount > 0 else { return }
    output.notice(
      "keeping \(Quantity.count(leftovers.fileCount, "unfinished file")) (\(Quantity.bytes(leftovers.byteCount))) "
        + "in \(inbox.folder.raw.appending(FileName.partialFolder)) for up to \(days) days, to resume from")
  }

  /// `Anna (3f2a9c01)`. The sender chose the name, so it is made into one plain, visible file name.
  static func folderName(for sender: Party) -> String {
    var name = ""
    for scalar in sender.name.unicodeScalars where name.utf8.count < Peer.nameBytes {
      let isHidden = name.isEmpty && (scalar == "." || scalar == "-")
      let isInvisible = [.control, .format, .lineSeparator, .paragraphSeparator].contains(
        scalar.properties.generalCategory)
      name.unicodeScalars.append(
        isHidden || isInvisible || "/\\:*?\"<>|".unicodeScalars.contains(scalar) ? "_" : scalar)
    }
    return "\(name) (\(sender.tag))"
  }

  @Sendable static func writeOut(_ bytes: UnsafeRawBufferPointer) throws {
    do {
      try Descriptor.standardOutput.write(bytes)
    } catch {
      throw NearbyError.standardOutputFailed(error)
    }
  }
}
