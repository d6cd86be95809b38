import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// The page that lists the top level of an offer, or one of its folders. It needs no script.
struct ListingPage {
  let listing: Listing
  let path: RelativePath
  let text: String?
  let host: String
  let isEncrypted: Bool
  let endsWhenTaken: Bool

  /// The way from this page to the front page.
  private var root: String {
    path == .top ? "./" : String(repeating: "../", count: path.components.count + 1)
  }

  /// The rows from `start` on, as many as a page holds. Folders come first.
  func response(from start: Int) -> HTTPResponse {
    let entries = listing.entries.map {
      (key: ($0.kind == .folder ? 0 : 1, NaturalOrder($0.name.bytes)), entry: $0)
    }
    .sorted { $0.key < $1.key }.map(\.entry)
    let shown = entries.dropFirst(max(0, start)).prefix(WebLimits.listedEntries)
    let heading: Markup =
      path.components.last.map { "<bdi>\(name: $0.description)</bdi>" } ?? "From <bdi>\(name: host)</bdi>"
    let summary = listing.contents(nil).map(summary) ?? NumberText.count(entries.count, "item")
    let main = Markup(
      template: PackageResources.download_html,
      [
        "trail": trail, "heading": heading, "summary": "\(text: summary)", "action": action(for: entries),
        "message": message, "list": list(shown), "pages": pages(showing: shown.indices, of: entries.count),
      ])
    return Asset.page(
      title: "From \(name: host)", main: main, script: "download.js", root: "\(text: root)",
      isEncrypted: isEncrypted)
  }

  private func list(_ entries: ArraySlice<Entry>) -> Markup {
    guard !entries.isEmpty else { return "" }
    return """
      <form action="\(link(.archive(path)))"><ul class="card list">\(Markup(joining: entries.map(row)))</ul>
      <div id="chosen"><button class="button" type="reset">Clear</button>\
      <button class="button primary">\(Self.icon("down"))<span>Download as ZIP</span></button></div></form>
      """
  }

  /// A form would mangle a name that has a line break or is not UTF-8, so the value is percent-encoded.
  private func checkbox(for entry: Entry) -> Markup {
    guard listing.entries.count > 1 else { return "" }
    return """
      <label class="pick"><input type="checkbox" name="pick" value="\(text: PercentCoding.encode(entry.name.bytes))" \
      aria-label="Choose \(name: entry.name.description)"></label>
      """
  }

  private func summary(of offer: Offer) -> String {
    guard offer.fileCount > 0 else { return offer.text != nil ? "A message for you" : "No files" }
    return NumberText.count(offer.fileCount, "file")
      + (offer.byteCount.map { " · " + Self.sizeText($0) } ?? "")
  }

  private static func sizeText(_ size: UInt64) -> String { NumberText.bytes(Double(size)) }

  private func link(_ route: DownloadRoute) -> Markup { "\(text: root + route.url)" }

  private var trail: Markup {
    guard path != .top else { return "" }
    let outer = RelativePath(components: path.components.dropLast())
    return """
      <a class="back" href="\(link(.listing(outer)))">\(Self.icon("back"))\
      <bdi>\(name: outer.components.last?.description ?? "All files")</bdi></a>
      """
  }

  private var message: Markup {
    guard path == .top, let text else { return "" }
    // The parser drops a line break that comes first in a `pre`, so that one is ours.
    return """
      <section class="card message" aria-label="Message"><pre id="message" dir="auto">\n\(Markup(linking: text))</pre>
      <button id="copy" class="button" type="button">Copy</button></section>
      """
  }

  private func action(for entries: [Entry]) -> Markup {
    guard let first = entries.first else { return "" }
    var (route, label): (DownloadRoute, Markup) = (.archive(path), "Download all as ZIP")
    if entries.count == 1, first.isFile { (route, label) = (.file(path.appending(first.name)), "Download") }
    // Over plain HTTP, Chromium holds back all but a few kinds of file, and the server cannot tell.
    let warning: Markup = """
      <p id="keep" class="note">If your browser blocks a download as insecure, choose <b>Keep</b> or \
      <b>Download insecure file</b>. Until then it is not saved.</p>
      """
    let limit: Markup = "<p class=\"note\"><b>This link ends once everything has been downloaded.</b></p>"
    return """
      <a id="all" class="button primary" href="\(link(route))">\(Self.icon("down"))\(label)</a>
      \(endsWhenTaken ? limit : "")\(isEncrypted ? "" : warning)
      """
  }

  private func row(for entry: Entry) -> Markup {
    let path = path.appending(entry.name)
    func label(_ picture: Markup, _ detail: String) -> Markup {
      """
      <span class="thumb">\(picture)</span><span class="label"><bdi class="name">\(name: entry.name.description)</bdi> \
      <span class="detail">\(name: detail)</span></span>
      """
    }
    switch entry.kind {
    case .file(let size):
      var picture = Self.icon("file")
      if Thumbnailer.takes(entry) {
        picture =
          "\(picture)<img src=\"\(link(.preview(path)))\" alt=\"\" loading=\"lazy\" decoding=\"async\">"
      }
      return """
        <li>\(checkbox(for: entry))\
        <a class="row" href="\(link(.file(path)))">\(label(picture, size.map(Self.sizeText) ?? "Size unknown"))\
        <span class="end">\(Self.icon("down"))</span></a></li>\n
        """
    case .folder:
      let contents = label(Self.icon("folder"), listing.contents(entry).map(summary) ?? "Folder")
      return """
        <li>\(checkbox(for: entry))\
        <a class="row" href="\(link(.listing(path)))">\(contents)</a><a class="zip" href="\(link(.archive(path)))" \
        aria-label="Download \(name: entry.name.description) as ZIP">ZIP\(Self.icon("down"))</a></li>\n
        """
    case .link:
      let contents = label(Self.icon("file"), "A link, kept in the ZIP")
      return "<li>\(checkbox(for: entry))<div class=\"row\">\(contents)</div></li>\n"
    case .unavailable(let reason):
      return
        "<li class=\"failed\"><div class=\"row\">\(label(Self.icon("alert"), "Not available: " + reason))</div></li>\n"
    }
  }

  private func pages(showing shown: Range<Int>, of count: Int) -> Markup {
    guard shown.count < count else { return "" }
    func turn(_ label: Markup, to start: Int) -> Markup {
      "<a class=\"button\" href=\"?from=\(text: String(start))\">\(label)</a>"
    }
    let previous =
      shown.lowerBound > 0 ? turn("Previous", to: max(0, shown.lowerBound - WebLimits.listedEntries)) : ""
    let next = shown.upperBound < count ? turn("Next", to: shown.upperBound) : ""
    let position = "\(min(shown.lowerBound + 1, count))–\(shown.upperBound) of \(count)"
    return "<nav class=\"pages\" aria-label=\"Pages\">\(previous)<span>\(text: position)</span>\(next)</nav>"
  }

  private static func icon(_ name: Markup) -> Markup {
    "<svg class=\"icon\" aria-hidden=\"true\"><use href=\"#\(name)\"/></svg>"
  }
}
