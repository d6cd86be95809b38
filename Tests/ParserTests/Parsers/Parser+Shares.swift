import NearbySystem

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

extension Parser {
  static let shareRequest: Parser = Parser(name: "share-request") {
    let paths = try ["films/a.mkv", "b"].map { try RelativePath($0) }
    var options = OutgoingTransfer.Options()
    (options.intent, options.features, options.retryTime) = (.update, .backup, .seconds(60))
    options.rateLimit = 1000
    let patterns = ["*.tmp", "!/a/**/[b-d]?", "films/x/"].map { Array($0.utf8) }
    var restore = try ShareRequest(fetching: [paths[0]], options: OutgoingTransfer.Options())
    restore.time = Timestamp(seconds: 1_800_000_000)
    return [
      restore.encoded, ShareRequest(listing: paths[0]).encoded,
      try ShareRequest(fetching: paths, excluding: patterns, options: options).encoded,
    ]
  } read: { input in
    let request = try ShareRequest(decoding: input)
    try requireConfined(request.paths.flatMap(\.components))
    try require(Set(request.names).count == request.paths.count, "each path has a last name of its own")
    try require(ShareRequest(decoding: request.encoded) == request, "a request is written as it was read")
    var unwanted = FetchExclusions(request.exclusions)
    for path in request.paths where !unwanted.excludes(path, isFolder: true) {
      unwanted.enter(path)
      _ = unwanted.exclusion(of: path.bytes, isFolder: false, isInGit: false)
    }
  }

  static let versionListing: Parser = Parser(name: "version-listing") {
    [false, true].map {
      SenderMessage.version(
        EarlierVersion(path: "films/a", time: Timestamp(seconds: 1_800_000_000), size: 9, isRemoved: $0)
      ).encoded
    }
  } read: { input in
    try readMessages(from: input) { (message: SenderMessage) in
      guard case .version(let version) = message else { return }
      try requireConfined(RelativePath(bytes: version.path.bytes).components)
      try require(version.time.milliseconds >= 0, "a time keeps its sign")
      _ = (version.time.rfc3339, version.time.text("%F %T", isLocal: true))
    }
  }

  static let shareListing: Parser = Parser(name: "share-listing") {
    let attributes = Attributes(permissions: 0o644, modified: Timestamp(seconds: 1))
    let kinds: [Entry.Kind] = [.file(size: 9), .folder, .link(target: "b")]
    return try [0, 1].map { depth in
      try kinds.flatMap {
        SenderMessage.entry(
          Entry(index: 0, depth: depth, name: try FileName("a"), kind: $0, attributes: attributes)
        )
        .encoded
      }
    }
  } read: { input in
    let listed = try RelativePath("films/a")
    try readMessages(from: input) { (message: SenderMessage) in
      guard case .entry(let entry) = message, let shared = try SharedEntry(entry, in: listed) else { return }
      try requireConfined(shared.path.components)
      try require(shared.path.components.starts(with: listed.components), "an entry lies at the listed path")
      _ = (shared.modified, shared.timestamp?.rfc3339)
    }
  }
}
