import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// The site of `nearsend --web`. It serves what its catalog has, and nothing else.
struct DownloadSite: Site {
  struct Options: Sendable {
    /// The most bytes that one download reads in a second.
    var rateLimit: UInt64?
    /// Whether a ZIP compresses the files that shrink.
    var compresses: Bool = true
    /// What the site ends after. Nil is never.
    var remainder: Remainder?

    init() {}
  }

  private struct DownloadKey: Hashable {
    let ip: [UInt8]
    let path: RelativePath
    let version: UInt64?
  }

  /// Kept when nothing remains, with the count of what could not be read. No download begins after that.
  let ending: Promise<Int> = Promise()

  private let catalog: any Catalog
  private let host: String
  private let options: Options
  private let narrator: DownloadNarrator
  private let downloads: Locked<[DownloadKey: FileDownload]> = Locked([:])
  private let remainder: Locked<Remainder?>
  private let transfers: TaskScope = TaskScope()
  private let thumbnailer: Thumbnailer = Thumbnailer()

  /// `host` is this machine's name on the page. `makeWatcher` is called when a download begins.
  init(
    _ catalog: any Catalog, from host: String, options: Options = Options(),
    makeWatcher: @escaping @Sendable (Visitor, Offer) -> any TransferWatcher
  ) {
    self.catalog = catalog
    self.host = host
    self.options = options
    narrator = DownloadNarrator(makeWatcher: makeWatcher)
    remainder = Locked(options.remainder)
  }

  func respond(to request: HTTPRequest, at path: [[UInt8]], isEncrypted: Bool) async -> HTTPResponse {
    guard request.isReading else { return .notAllowed(only: "GET, HEAD") }
    guard ending.result == nil else {
      return Asset.notice(410, "This link has been used", "Everything has been downloaded.", for: request)
    }
    do {
      guard let route = DownloadRoute(path),
        let response = try await respond(to: request, at: route, isEncrypted: isEncrypted)
      else { return .notFound(for: request) }
      return response
    } catch {
      // The reason may hold a path of this machine.
      return Asset.notice(
        500, "This cannot be shown", "It is unreadable, or too large to list.", for: request)
    }
  }

  func close() async { await transfers.close() }

  private func respond(to request: HTTPRequest, at route: DownloadRoute, isEncrypted: Bool) async throws
    -> HTTPResponse?
  {
    switch route {
    case .listing(let path):
      guard let listing = try await catalog.listing(of: path) else { return nil }
      if catalog.text != nil, listing.entries.isEmpty { noteDownload(by: request) }
      return ListingPage(
        listing: listing, path: path, text: catalog.text, host: host, isEncrypted: isEncrypted,
        endsWhenTaken: options.remainder != nil
      ).response(from: request.query("from").flatMap(Int.init) ?? 0)
    case .archive(let path):
      guard let picks = try? request.encodedQueries("pick").map({ path.appending(try FileName(bytes: $0)) }),
        let chosen = try await catalog.choose(picks.isEmpty && path != .top ? [path] : picks),
        !picks.isEmpty || path == .top || chosen.onlyEntry?.kind == .folder
      else { return nil }
      return archive(of: chosen, in: path, for: request)
    case .file(let path):
      return try await file(at: path, for: request)
    case .preview(let path):
      return try await thumbnail(at: path, for: request)
    case .text:
      guard let text = catalog.text else { return nil }
      noteDownload(by: request)
      return HTTPResponse(type: "text/plain; charset=utf-8", text.utf8)
    }
  }

  private func noteDownload(of taken: [Int] = [], without unreadable: [Int] = [], by request: HTTPRequest) {
    guard request.method == "GET" else { return }
    let failures = remainder.withLock { remainder in
      remainder?.note(taken: taken, unreadable: unreadable)
      return remainder?.isEmpty == true ? remainder?.failed.count : nil
    }
    if let failures { ending.succeed(failures) }
  }

  private func archive(of chosen: ChosenEntries, in folder: RelativePath, for request: HTTPRequest)
    -> HTTPResponse
  {
    let name = chosen.onlyEntry?.name ?? folder.components.last
    let headers = [
      "Content-Type": "application/zip",
      "Content-Disposition": FileHeaders.attachment(
        named: (name?.bytes ?? Array("Files from \(host)".utf8)) + ".zip".utf8),
    ]
    let body = HTTPResponse.Body.stream(length: nil) { write in
      let sender = ForeignSender(chosen.source, only: chosen.indices, rateLimit: options.rateLimit)
      let archive = try ArchiveDownload(of: sender, compresses: options.compresses)
      try await narrator.watching(sender, for: request) { try await archive.run(write) }
      noteDownload(of: archive.included, without: archive.omitted, by: request)
    }
    return HTTPResponse(headers: headers, body: body)
  }

  /// It is no download, and not worth a line on the terminal.
  private func thumbnail(at path: RelativePath, for request: HTTPRequest) async throws -> HTTPResponse? {
    guard let chosen = try await catalog.choose([path]), let entry = chosen.onlyEntry, entry.isFile,
      Thumbnailer.takes(entry)
    else { return nil }
    let sender = ForeignSender(chosen.source, only: chosen.indices, rateLimit: nil)
    let tag = sender.manifest.version(at: entry.index).map { FileHeaders.tag(version: $0, size: entry.size) }
    var response = HTTPResponse(304)
    if tag == nil || request.header("If-None-Match") != tag {
      guard let image = try await thumbnailer.thumbnail(of: entry, from: sender) else { return nil }
      response = HTTPResponse(type: "image/jpeg", image)
    }
    response.headers["ETag"] = tag
    response.headers["Cache-Control"] = "private, no-cache"
    return response
  }

  private func file(at path: RelativePath, for request: HTTPRequest) async throws
    -> HTTPResponse?
  {
    guard let chosen = try await catalog.choose([path]), let entry = chosen.onlyEntry,
      case .file(let size) = entry.kind
    else { return nil }
    let sender = ForeignSender(chosen.source, only: chosen.indices, rateLimit: options.rateLimit)
    let key = DownloadKey(
      ip: request.client.ip, path: path, version: sender.manifest.version(at: entry.index))
    do {
      try await sender.checkReadable(entry.index)
    } catch {
      try? await narrator.watching(sender, for: request) {
        sender.report(entry.index, .failed, reason: "\(error)")
      }
      noteDownload(without: [entry.index], by: request)
      return HTTPResponse(410, text: "This file cannot be downloaded: \(error).")
    }
    var response = HTTPResponse(headers: ["Content-Type": "application/octet-stream"])
    response.headers["Content-Disposition"] = FileHeaders.attachment(named: entry.name.bytes)
    let range = size.flatMap {
      response.select(from: entry, version: key.version, size: $0, for: request)
    }
    guard response.status < 300 else { return response }
    if size == 0, request.method == "GET" {
      // Nothing is ever asked of an empty body.
      try? await narrator.watching(sender, for: request) { sender.report(entry.index, .saved) }
      noteDownload(of: [entry.index], by: request)
      return response
    }

    response.body = .stream(length: range.map { $0.upperBound - $0.lowerBound }) { write in
      if let range {
        let download = join(key, entry, range, from: sender, for: request)
        try await download.send(range, to: write)
        return download.ledger.isAllWritten ? noteDownload(of: [entry.index], by: request) : ()
      }
      try await narrator.watching(sender, for: request) {
        try await sender.copy(entry.index, nil, to: write)
        sender.report(entry.index, .saved)
      }
      noteDownload(of: [entry.index], by: request)
    }
    return response
  }

  /// Adds a request to the visitor's download of the file, which is shown as a transfer if it is not yet.
  private func join(
    _ key: DownloadKey, _ entry: Entry, _ range: Range<UInt64>, from sender: ForeignSender,
    for request: HTTPRequest
  )
    -> FileDownload
  {
    let isOpenEnded = FileSelection.isOpenEnded(request.header("Range"))
    let (download, isNew) = downloads.withLock { downloads in
      if downloads.count >= WebLimits.rememberedDownloads {
        downloads = downloads.filter {
          $0.value.ledger.phase != .finished && !$0.value.ledger.isQuiet(at: .now)
        }
      }
      let known = downloads[key].flatMap { $0.ledger.continues(with: range, at: .now) ? $0 : nil }
      let download = known ?? FileDownload(of: entry, from: sender)
      downloads[key] = download
      return (download, download.beginRequest(for: range, isOpenEnded: isOpenEnded))
    }
    if isNew {
      let visitor = Visitor(named: nil, at: request.client)
      transfers.run { try? await narrator.show(download.offer, to: visitor, download.follow) }
    }
    return download
  }
}
