import Nearby
import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// The site of `nearrecv --web`.
///
/// These are its page's requests. `KEY` and `page` are random text, `browser` is a lasting secret, and `N` is a
/// file's index in `items`.
///
/// - `POST uploads/KEY` offers `{name, text, browser, page, items: [{path, size, modified}]}`. An item without
///   `size` is a folder, and `modified` is in milliseconds. After consent the answer is `{}`, or has `results` by
///   N for files that are refused already.
/// - `POST uploads/KEY/N?offset=K` brings a file's bytes from `K` on. It and the next three are answered with
///   `{held}`, or at the end `{status, savedAs, reason}`.
/// - `GET uploads/KEY/N` asks how far it has come.
/// - `POST uploads/KEY/N/check` asks about an earlier copy, and with `?offset=K&sha256=HEX` confirms a piece. The
///   answer has any next piece as `check: [K, end]`.
/// - `DELETE uploads/KEY/N` gives up on the file.
/// - `DELETE uploads/KEY` cancels, and with `?keep` keeps what is unfinished.
///
/// A failure is `{error}`, with 400 (malformed), 403 (declined), 410 (ended, or `unknown`), 413 (too large),
/// 500 (unwritable), 503 (stopping) or 507 (no space).
struct UploadSite: Site {
  /// Gets consent, for as long as the visitor waits. It throws `declined` with the reason.
  typealias Admit =
    @Sendable (Visitor, ForeignOffer) async throws -> (ForeignReceiver, any TransferWatcher)

  private let host: String
  private let outlastsReloads: Bool
  private let registry: UploadRegistry

  /// `host` is this machine's name on the page. With `outlastsReloads`, an upload whose page has gone waits for it
  /// as for a dropped connection, since its end would be the receiver's.
  init(to host: String, outlastsReloads: Bool, admit: @escaping Admit) {
    (self.host, self.outlastsReloads) = (host, outlastsReloads)
    registry = UploadRegistry(admit: admit)
  }

  func respond(to request: HTTPRequest, at path: [[UInt8]], isEncrypted: Bool) async -> HTTPResponse {
    let words = path.map { String(decoding: $0, as: UTF8.self) }
    let isFromPage = request.method != "PUT" && words.first == "uploads" && words.count > 1
    do {
      if isFromPage {
        return try await answerPage(request, key: words[1], rest: words.dropFirst(2))?.response()
          ?? UploadAnswer(error: "the receiver no longer waits for this upload", unknown: true).response(410)
      }
      if request.method == "PUT" { return try await takeFile(request, at: path) }
      if request.method == "POST", words == ["text"] { return try await takeText(request) }
      guard words == [""] else { return .notFound(for: request) }
      guard request.isReading else { return .notAllowed(only: "GET, HEAD, PUT") }
      let main = Markup(template: PackageResources.upload_html, ["host": "\(name: host)"])
      return Asset.page(
        title: "Send to \(name: host)", main: main, script: "upload.js", isEncrypted: isEncrypted)
    } catch {
      let failure = UploadFailure(error)
      return isFromPage
        ? UploadAnswer(error: failure.message).response(failure.status)
        : HTTPResponse(failure.status, text: failure.message)
    }
  }

  func close() async { await registry.close() }

  // MARK: The page

  /// Nil for an upload that is not known.
  private func answerPage(_ request: HTTPRequest, key: String, rest: ArraySlice<String>) async throws
    -> UploadAnswer?
  {
    let known = registry.upload(for: key)
    if request.method == "POST", rest.isEmpty {
      let upload =
        if let known { known } else { try await registry.open(key: key) { try await offer(in: request) } }
      try await upload.confirm()
      var results: [String: UploadAnswer] = [:]
      for item in upload.receiver.settledItems {
        results["\(item)"] = upload.receiver.standing(of: item).map { UploadAnswer($0) }
      }
      return UploadAnswer(results: results.isEmpty ? nil : results)
    }
    guard let upload = known else { return nil }
    if request.method == "DELETE", rest.isEmpty {
      if request.query("keep") == nil || !upload.receiver.canResume {
        upload.receiver.stop(NearbyError(.cancelledByPeer, "the visitor cancelled the upload"))
      } else if !outlastsReloads {
        upload.receiver.stop(NearbyError(.linkLost, "the visitor left the page"))
      }
      return UploadAnswer()
    }
    let unknown = NearbyError(.invalidArgument, "no such file was offered")
    let isCheck = request.method == "POST" && rest.dropFirst() == ["check"]
    guard rest.count == 1 || isCheck, let item = rest.first.flatMap(Int.init) else { throw unknown }
    if isCheck {
      let piece = try await upload.receiver.check(item, at: request.query("offset").flatMap { UInt64($0) }) {
        held in
        let digest = try SHA256()
        try digest.add(held)
        return try digest.finish().hex == request.query("sha256")
      }
      if let piece { return UploadAnswer(held: 0, check: [piece.lowerBound, piece.upperBound]) }
    } else if request.method == "POST" {
      guard let offset = UInt64(request.query("offset") ?? "0") else {
        throw NearbyError(.invalidArgument, "the offset is not a number")
      }
      _ = try await upload.receiver.receive(item, from: offset, read: request.read)
    } else if request.method == "DELETE" {
      await upload.receiver.fail(item, reason: "the visitor's browser cannot read it")
    }
    guard let standing = upload.receiver.standing(of: item) else { throw unknown }
    try await upload.confirm()
    return UploadAnswer(standing)
  }

  private func offer(in request: HTTPRequest) async throws -> Upload.Proposal {
    let offer = try UploadOffer(decoding: try await request.body(limit: WebLimits.offerBytes))
    return Upload.Proposal(
      visitor: Visitor(named: offer.name, at: request.client), contents: try offer.contents(),
      page: offer.page)
  }

  // MARK: curl

  /// One request is the whole transfer, so it ends with its connection.
  private func takeFile(_ request: HTTPRequest, at segments: [[UInt8]]) async throws -> HTTPResponse {
    guard segments.last?.isEmpty == false else {
      throw NearbyError(
        .invalidArgument, "the file has no name; end the address with its name, or for curl -T with a slash")
    }
    guard request.header("Content-Range") == nil else {
      throw NearbyError(.invalidArgument, "a PUT cannot go on from the middle; send the whole file")
    }
    let path = try RelativePath(bytes: Array(segments.joined(separator: [BytePath.separator])))
    let visitor = Visitor(named: request.query("from"), at: request.client)
    let upload = try await registry.open(key: nil) {
      Upload.Proposal(
        visitor: visitor, contents: try ForeignOffer([.init(path, .file(size: request.contentLength))]))
    }
    guard case .settled(let result) = try? await upload.receiver.receive(0, read: request.read) else {
      try upload.receiver.checkNotStopped()
      let cut = NearbyError(.linkLost, "the upload of '\(path)' from \(visitor.name) was cut; send it again")
      upload.receiver.stop(cut)
      throw cut
    }
    try await upload.confirm()
    guard result.status.isWhole else {
      return HTTPResponse(
        result.status == .skipped ? 409 : 500, text: "\(result.status): \(result.reason ?? "")")
    }
    let name = (result.savedAs ?? path).components.suffix(path.components.count).map(\.description)
    let verb = result.status == .saved ? "saved" : "already there"
    return HTTPResponse(
      result.status == .saved ? 201 : 200, text: "\(verb) as \(name.joined(separator: "/"))")
  }

  private func takeText(_ request: HTTPRequest) async throws -> HTTPResponse {
    let upload = try await registry.open(key: nil) {
      let bytes = try await request.body(limit: FileLimits.textBytes)
      guard let text = String(validating: bytes, as: UTF8.self), !text.isEmpty else {
        throw NearbyError(.invalidArgument, "the text is empty or not UTF-8; send it as a file")
      }
      return Upload.Proposal(
        visitor: Visitor(named: request.query("from"), at: request.client),
        contents: try ForeignOffer([], text: text))
    }
    try await upload.confirm()
    return HTTPResponse(200, text: "delivered")
  }
}
