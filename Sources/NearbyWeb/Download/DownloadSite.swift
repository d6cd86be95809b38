import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// The site of `nearsend --web`. It serves entries of the source's manifest, and never looks up a
/// visitor's path on the disk.
struct DownloadSite: Site {
  struct Options: Sendable {
    /// The most bytes that one download reads in a second.
    var rateLimit: UInt64?
    /// Whether a ZIP compresses the files that shrink.
    var compresses: Bool = true

    init() {}
  }

  private struct DownloadKey: Hashable {
    let ip: [UInt8]
    let index: Int
  }

  private let source: Source
  private let host: String
  private let options: Options
  private let makeWatcher: @Sendable (Visitor, Offer) -> any TransferWatcher
  private let downloads: Locked<[DownloadKey: FileDownload]> = Locked([:])
  private let transfers: TaskScope = TaskScope()

  private var manifest: Manifest { source.manifest }

  /// `host` is this machine's name on the page. `makeWatcher` is called when a download begins.
  init(
    _ source: Source, from host: String, options: Options = Options(),
    makeWatcher: @escaping @Sendable (Visitor, Offer) -> any TransferWatcher
  ) {
    self.source = source
    self.host = host
    self.options = options
    self.makeWatcher = makeWatcher
  }

  func respond(to request: HTTPRequest, at path: [[UInt8]]) async -> HTTPResponse {
    guard request.isReading else { return .notAllowed(only: "GET, HEAD") }
    switch DownloadRoute(path) {
    case .listing(let path):
      guard let folder = folder(at: path) else { break }
      return ListingPage(of: folder, in: source, host: host).response(
        from: request.query("from").flatMap(Int.init) ?? 0)
    case .archive(let path):
      guard let folder = folder(at: path) else { break }
      return archive(of: folder, for: request)
    case .file(let path):
      guard let entry = manifest.index(of: path).map(manifest.entry) else { break }
      return await file(entry, for: request, asPreview: nil)
    case .preview(let path):
      guard let entry = manifest.index(of: path).map(manifest.entry), let type = ImageType.preview(of: entry)
      else { break }
      return await file(entry, for: request, asPreview: type)
    case .text:
      guard let text = source.text else { break }
      return HTTPResponse(type: "text/plain; charset=utf-8", text.utf8)
    case nil:
      break
    }
    return .notFound
  }

  func close() async { await transfers.close() }

  /// The inner nil is the top level.
  private func folder(at path: RelativePath) -> Int?? {
    if path == .top { return .some(nil) }
    guard let index = manifest.index(of: path), manifest.entry(at: index).kind == .folder else { return nil }
    return index
  }

  private func archive(of folder: Int?, for request: HTTPRequest) -> HTTPResponse {
    let top = manifest.children(of: nil)
    let name = (folder ?? (top.count == 1 ? top.first : nil)).map { manifest.entry(at: $0).name.bytes }
    let headers = [
      "Content-Type": "application/zip",
      "Content-Disposition": FileHeaders.attachment(
        named: (name ?? Array("Files from \(host)".utf8)) + ".zip".utf8),
    ]
    let body = HTTPResponse.Body.stream(length: nil) { write in
      let sender = ForeignSender(source, only: folder, rateLimit: options.rateLimit)
      try await watching(sender, for: request) {
        try await ArchiveDownload(of: sender, compresses: options.compresses).run(write)
      }
    }
    return HTTPResponse(headers: headers, body: body)
  }

  private func file(_ entry: Entry, for request: HTTPRequest, asPreview type: String?) async -> HTTPResponse {
    guard case .file(let size) = entry.kind else { return .notFound }
    let sender = ForeignSender(source, only: entry.index, rateLimit: options.rateLimit)
    do {
      try await sender.checkReadable(entry.index)
    } catch {
      if type == nil {
        try? await watching(sender, for: request) { sender.report(entry.index, .failed, reason: "\(error)") }
      }
      return HTTPResponse(410, text: "This file cannot be downloaded: \(error).")
    }
    var response = HTTPResponse(headers: ["Content-Type": type ?? "application/octet-stream"])
    if type == nil {
      response.headers["Content-Disposition"] = FileHeaders.attachment(named: entry.name.bytes)
    }
    let range = size.flatMap { select(from: entry, size: $0, for: request, in: &response) }
    guard response.status < 300 else { return response }
    if size == 0, request.method == "GET" {
      // Nothing is ever asked of an empty body.
      try? await watching(sender, for: request) { sender.report(entry.index, .saved) }
      return response
    }

    response.body = .stream(length: range.map { $0.upperBound - $0.lowerBound }) { write in
      // A preview is not worth a line on the terminal.
      guard type == nil else { return try await sender.copy(entry.index, range, to: write) }
      if let range { return try await join(entry, range, from: sender, for: request).send(range, to: write) }
      try await watching(sender, for: request) {
        try await sender.copy(entry.index, nil, to: write)
        sender.report(entry.index, .saved)
      }
    }
    return response
  }

  /// Adds a request to the visitor's download of the file, which is shown as a transfer if it is not yet.
  private func join(
    _ entry: Entry, _ range: Range<UInt64>, from sender: ForeignSender, for request: HTTPRequest
  )
    -> FileDownload
  {
    let key = DownloadKey(ip: request.client.ip, index: entry.index)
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
      transfers.run { try? await show(download.offer, to: visitor, download.follow) }
    }
    return download
  }

  /// Sets the status and the validators, and returns the bytes to send.
  private func select(
    from entry: Entry, size: UInt64, for request: HTTPRequest, in response: inout HTTPResponse
  ) -> Range<UInt64>? {
    guard let version = manifest.version(at: entry.index) else { return 0..<size }
    let (tag, date) = (
      "\"\(String(version, radix: 36))-\(size)\"", entry.attributes.modified.flatMap(FileHeaders.date)
    )
    response.headers["ETag"] = tag
    response.headers["Last-Modified"] = date
    response.headers["Accept-Ranges"] = "bytes"
    response.headers["Cache-Control"] = "private, no-cache"
    switch FileSelection(size: size, tag: tag, date: date, header: request.header) {
    case .whole:
      return 0..<size
    case .part(let range):
      response.status = 206
      response.headers["Content-Range"] = "bytes \(range.lowerBound)-\(range.upperBound - 1)/\(size)"
      return range
    case .notModified:
      response.status = 304
    case .preconditionFailed:
      response = HTTPResponse(412)
    case .unsatisfiable:
      response = HTTPResponse(416, headers: ["Content-Range": "bytes */\(size)"])
    }
    return nil
  }

  /// Shows `body` as a transfer. Its failure is passed on, so that the visitor sees a broken download.
  private func watching(_ sender: ForeignSender, for request: HTTPRequest, _ body: () async throws -> Void)
    async throws
  {
    try await show(sender.offer, to: Visitor(named: nil, at: request.client)) { onEvent in
      sender.start(onEvent: onEvent)
      try await body()
      return sender.finish()
    }
  }

  /// `transfer` gives nil, or throws, if it ends early.
  private func show(
    _ offer: Offer, to visitor: Visitor,
    _ transfer: (@escaping @Sendable (TransferEvent) -> Void) async throws -> TransferSummary?
  ) async throws {
    let watcher = makeWatcher(visitor, offer)
    var failure: (any Error)?
    await watcher.watch {
      do {
        if let summary = try await transfer(watcher.handle) { return summary }
      } catch {
        failure = error
      }
      let name = offer.names.first.map { "'\($0)'" } ?? "the ZIP"
      if let problem = failure as? SourceProblem {
        throw NearbyError(.unreadableSource, "the download of \(name) was cut: \(problem)")
      }
      throw NearbyError(
        .linkLost, "the download of \(name) by \(visitor.name) stopped before its end", cause: failure)
    }
    if let failure { throw failure }
  }
}
