import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal
import NearbyTransfer

/// `nearpeer trash` and `restore`, on this machine or at a receiver.
struct UndoCommand: Sendable {
  let invocation: Invocation
  let request: UndoRequest

  private var output: CommandOutput { invocation.output }

  func run() async throws -> ExitStatus {
    let known = try await invocation.setup.settings.knownDevices.devices.map(RemoteDevice.init)
    let listing = VersionListing(output: output, known: known)
    switch (request.place, request.action) {
    case (.here(let path), .list):
      let past = try await invocation.setup.past(of: path)
      try await listing.print(try await past.listing(), of: past.path)
      guard path == nil else { break }
      for folder in Set(known.compactMap(\.ownFolder?.path.description)).sorted() {
        output.message("A device's own folder has its own trash: nearpeer trash \(shellQuoted(folder))")
      }
    case (.here(let path), .empty(let asks)):
      try await empty(invocation.setup.past(of: path), asking: asks)
    case (.here(let path), .restore(let time, let folder)):
      let past = try await invocation.setup.past(of: path)
      return try await restore(LocalRestore(of: past, at: time, into: folder), naming: listing)
    case (.receiver(let receiver, let path), .restore(let time, let folder)):
      return try await invocation.withFetcher(calling: .receiver, options: request.options) { fetcher in
        let summary = try await fetcher.restore(
          path, at: time, from: receiver, into: LocalPath(raw: folder ?? "."), options: request.inbox)
        return summary.isComplete ? .success : ExitStatus(.incomplete)
      }
    case (.receiver(let receiver, let path), _):
      return try await invocation.withFetcher(calling: .receiver, options: request.options) { fetcher in
        let versions = try await fetcher.versions(of: path, at: receiver)
        try await listing.print(versions, of: path.raw, at: fetcher.host(for: receiver))
        return .success
      }
    }
    return .success
  }

  private func empty(_ past: Past, asking asks: Bool) async throws {
    let held = try await past.listing()
    if asks, !held.isEmpty {
      let question = Question(
        "Delete \(held.amount) for good?",
        details: ["That is all that the trash holds of \(bytes: past.path.bytes, .bold)."])
      guard try await output.agrees(to: question) else {
        throw NearbyError(.cancelled, "nothing was deleted")
      }
    }
    try await withOwnThread(named: "nearby-trash") { past.empty() }
    let left = try await past.listing()
    guard left.isEmpty else {
      throw NearbyError(
        .incomplete, "\(left.amount) cannot be deleted by this user, such as that of '\(left[0].path)'")
    }
    output.success(
      held.isEmpty ? "The trash holds nothing of \(bytes: past.path.bytes)" : "Deleted \(held.amount)")
  }

  private func restore(_ restore: LocalRestore, naming listing: VersionListing) async throws -> ExitStatus {
    let offer = restore.offer
    let bar = Locked(
      output.isChatty ? TransferBar(title: offer.title, offer: offer, on: output.console) : nil)
    let outcome = await Result(awaiting: {
      try await restore.run(with: request.inbox) { event in
        switch event {
        case .progress(let progress): bar.withLock { $0?.show(progress) }
        case .notice(let sentence): output.notice(sentence)
        case .file(let file):
          output.event("file") { $0.add(file) }
          if !file.status.isWhole {
            output.complain("\(file.path): \(file.reason ?? file.status.description)")
          }
        }
      }
    })
    bar.withLock { $0?.remove() }
    let (summary, state) = (try outcome.get(), restore.restoration.state)
    output.event("done") { $0.add(summary) }
    if let saved = summary.savedPaths.first {
      let place = restore.folder.appending(saved.raw)
      let figures = "\(Quantity.count(summary.fileCount, "file")), \(Quantity.bytes(summary.byteCount))"
      let trashed = summary.replacedCount > 0 ? "; what stood there is in the trash" : ""
      output.success(
        "Restored \(bytes: place.bytes, .bold) as of \(state.time.localText ?? ""): \(figures)\(trashed)")
      if state.laterCount > 0 {
        output.notice("left out, as from a later time: \(Quantity.count(state.laterCount, "file"))")
      }
      if let (id, path) = restore.rival, let sender = listing.device(id) {
        let advice = path.map {
          "to get it back there, run on that machine: nearpeer restore --from \(shellQuoted(invocation.setup.name)) "
            + shellQuoted($0.description)
        }
        output.notice(
          "if \(sender) mirrors this, its next pass will undo the restore; " + (advice ?? "copy it elsewhere")
        )
      }
    }
    guard summary.isComplete else {
      throw NearbyError(.incomplete, "not everything was restored: \(summary.count(of: .failed)) failed")
    }
    return .success
  }
}
