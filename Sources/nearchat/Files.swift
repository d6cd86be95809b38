import Nearby
import NearbyTerminal
import NearbyTransfer

/// Transfers on the chat's session, beside its messages. Nothing is saved until the user accepts it.
actor Files {
  static let folder: String = "nearchat-files"
  /// Offers that can wait for an answer. More are declined.
  private static let offerLimit: Int = 32

  private let session: Session
  private let screen: Screen
  private var offers: [TransferRequest] = []

  init(session: Session, screen: Screen) {
    self.session = session
    self.screen = screen
  }

  func send(_ typed: String) async {
    guard !typed.isEmpty else { return screen.warn("/send needs a file or folder") }
    guard !session.connectedPeers.isEmpty else { return screen.warn("nobody else is in the room yet") }
    do {
      let source = try await Source(paths: [Self.path(from: typed)])
      await withDiscardingTaskGroup { [session] group in
        for member in session.connectedPeers {
          group.addTask {
            await self.follow(member, "received") { try await session.send(source, to: member, onEvent: $0) }
          }
        }
      }
    } catch {
      screen.warn(error)
    }
  }

  func collectOffers() async {
    for await request in session.transferRequests {
      offers.removeAll { !session.connectedPeers.contains($0.peer) }
      // An offer to replace files, or to compare them, is not one that a chat should take.
      guard offers.count < Self.offerLimit, request.offer.intent == .save else {
        request.decline()
        continue
      }
      offers.append(request)
      let names = request.offer.names.prefix(3).map(\.description).joined(separator: ", ")
      let size = request.offer.byteCount.map { Quantity.bytes($0) } ?? "unknown size"
      let files = Quantity.count(request.offer.fileCount, "file")
      screen.answer("offer", request.peer, "offers \(names) (\(files), \(size)); /accept or /decline")
    }
  }

  func takeOldest() -> TransferRequest? {
    offers.removeAll { !session.connectedPeers.contains($0.peer) }
    if offers.isEmpty { screen.warn("no offer is waiting") }
    return offers.isEmpty ? nil : offers.removeFirst()
  }

  func acceptOldest() async {
    guard let request = takeOldest() else { return }
    await follow(request.peer, "sent", to: " to \(Self.folder)") {
      try await request.save(into: Inbox(LocalPath(Self.folder)), onEvent: $0)
    }
  }

  /// Runs one transfer under a progress bar, and reports how it ended.
  private func follow(
    _ peer: Peer, _ verb: String, to place: String = "",
    _ transfer: @Sendable (@escaping @Sendable (TransferEvent) -> Void) async throws -> TransferSummary
  ) async {
    let bar = screen.options.isQuiet ? nil : Console.shared.addBar(ProgressState(title: "\(peer.name)"))
    defer { bar?.remove() }
    do {
      let summary = try await transfer { [screen] event in
        if case .file(let file) = event, !file.status.isWhole {
          screen.warn("\(file.path): \(file.reason ?? "failed")")
        }
        guard case .progress(let progress) = event else { return }
        bar?.update {
          ($0.doneBytes, $0.totalBytes) = (progress.doneBytes, progress.totalBytes)
          $0.bytesPerSecond = progress.bytesPerSecond
        }
      }
      let files = Quantity.count(summary.fileCount, "file")
      screen.answer("done", peer, "\(verb) \(files) (\(Quantity.bytes(summary.byteCount)))\(place)")
    } catch {
      if !Task.isCancelled { screen.warn(error) }
    }
  }

  /// No shell has read the line, so quotes from dragging a file in are dealt with here.
  private static func path(from typed: String) -> LocalPath {
    var path = typed.drop(while: \.isWhitespace)
    while path.last?.isWhitespace == true { path.removeLast() }
    if path.count > 2, path.first == path.last, path.first == "'" || path.first == "\"" {
      path = path.dropFirst().dropLast()
    }
    return LocalPath(String(path))
  }
}
