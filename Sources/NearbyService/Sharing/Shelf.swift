import Nearby
import NearbySystem
import NearbyTransfer

/// What a device that has been let in may list and fetch.
protocol Shelf: Sendable {
  func sendListing(of path: RelativePath, on stream: ShareStream) async throws
  func source(for request: ShareRequest) async throws -> Source
}

extension SharedTree: Shelf {
  func sendListing(of path: RelativePath, on stream: ShareStream) async throws {
    try await stream.sendListing(of: path, in: self)
  }

  func source(for request: ShareRequest) async throws -> Source {
    try await source(
      of: request.paths, excluding: request.exclusions, asArchive: request.terms.features.contains(.archive),
      heedingDisks: request.terms.intent.isMirroring && !request.terms.features.contains(.force))
  }
}

/// One sender's own copies in an inbox and its trash, by the paths under which they were sent.
struct EarlierCopies: Shelf {
  let inbox: Inbox
  /// The folder below the inbox in which this sender's things are kept apart.
  let folder: RelativePath
  let sender: DeviceID

  func sendListing(of path: RelativePath, on stream: ShareStream) async throws {
    let wanted = try await withOwnThread(named: "nearby-list") { try past(of: path) }
    let top = wanted.path.components.dropLast(path.components.count).reduce(BytePath("/")) {
      $0.appending($1)
    }
    let versions = try await wanted.listing().map { version in
      var sent = version
      sent.path = BytePath(version.path.bytes.dropFirst(top.bytes.count).drop { $0 == BytePath.separator })
      return sent
    }
    try await stream.send(versions)
  }

  func source(for request: ShareRequest) async throws -> Source {
    guard request.paths.count <= 1, request.terms.intent == .save, request.terms.features.isEmpty,
      request.exclusions.isEmpty
    else {
      throw MalformedData("a restore takes one path, and saves it")
    }
    let path = request.paths.first ?? .top
    return try await withOwnThread(named: "nearby-walk") {
      try Restoration(
        of: past(of: path), shownAs: path == .top ? "." : path.description, at: request.time,
        isSpread: path == .top, asArchive: false
      ).source
    }
  }

  private func past(of path: RelativePath) throws -> Past {
    try Past(of: folder.appending(path), in: inbox, for: sender.description)
  }
}
