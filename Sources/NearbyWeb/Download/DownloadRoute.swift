import NearbyHTTPServer
import NearbySystem
import NearbyTransfer

/// The addresses of `nearsend --web`, below the token. Each ends in the name that `curl -O` should use.
enum DownloadRoute: Equatable {
  /// The front page, or `files/FOLDER/`.
  case listing(RelativePath)
  /// `files/PATH`
  case file(RelativePath)
  /// `previews/PATH`
  case preview(RelativePath)
  /// `all.zip`, or `zip/FOLDER.zip`.
  case archive(RelativePath)
  /// `text`
  case text

  init?(_ segments: [[UInt8]]) {
    var rest = Array(segments.dropFirst())
    let make: (RelativePath) -> DownloadRoute
    switch (String(decoding: segments.first ?? [], as: UTF8.self), rest.last) {
    case ("", nil): make = Self.listing
    case ("all.zip", nil): make = Self.archive
    case ("text", nil): make = { _ in .text }
    case ("files", []?) where rest.count > 1:
      rest.removeLast()
      make = Self.listing
    case ("files", _?): make = Self.file
    case ("previews", _?): make = Self.preview
    case ("zip", let last?) where last.suffix(4).elementsEqual(".zip".utf8):
      rest[rest.count - 1].removeLast(4)
      make = Self.archive
    default: return nil
    }
    guard let names = try? rest.map(FileName.init(bytes:)) else { return nil }
    self = make(RelativePath(components: names))
  }

  /// Relative to the front page.
  var url: String {
    switch self {
    case .listing(let path): path == .top ? "" : "files/\(Self.escape(path))/"
    case .file(let path): "files/\(Self.escape(path))"
    case .preview(let path): "previews/\(Self.escape(path))"
    case .archive(let path): path == .top ? "all.zip" : "zip/\(Self.escape(path)).zip"
    case .text: "text"
    }
  }

  private static func escape(_ path: RelativePath) -> String {
    path.components.map { PercentCoding.encode($0.bytes) }.joined(separator: "/")
  }
}
