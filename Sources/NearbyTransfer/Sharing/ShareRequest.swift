import Nearby
package import NearbySystem

/// What a fetcher asks of a sharer, once it has been let in. nearby-transfer(7) specifies it.
package struct ShareRequest: Hashable, Sendable {
  /// The fields that it adds to those of an offer.
  private enum Field: UInt64 {
    case path = 25
    case lists = 26
    case time = 28
    case exclude = 29
    case rate = 30
  }

  /// An offer of nothing, with the intent and the options that the real one must have. Its ID names the
  /// request, and stays the same when that is made again after a lost link.
  package let terms: Offer
  /// None stands for the whole share.
  package let paths: [RelativePath]
  /// Whether it asks for a listing of its one path, and not for a transfer.
  package let lists: Bool
  /// In a restore: the time that is wanted, unless that is before the last change.
  package var time: Timestamp?
  /// Patterns for what to leave out within the paths.
  package private(set) var exclusions: [[UInt8]] = []
  private var rateLimit: UInt64?

  /// Whether it asks for something that an old sharer would ignore, and so has to be confirmed.
  var needsConfirming: Bool { !exclusions.isEmpty || rateLimit != nil }

  package init(listing path: RelativePath?) {
    (terms, paths, lists) = (Offer(), path.flatMap { $0 == .top ? nil : [$0] } ?? [], true)
  }

  /// - Throws: `NearbyError` with the code `invalidArgument` when the paths cannot be one transfer.
  package init(
    fetching paths: [RelativePath], excluding exclusions: [[UInt8]] = [], options: OutgoingTransfer.Options
  ) throws {
    var seen: Set<RelativePath> = []
    self.paths = paths.filter { seen.insert($0).inserted }
    terms = OutgoingTransfer.offer(of: .empty, options: options)
    (lists, self.exclusions, rateLimit) = (
      false, exclusions, options.rateLimit.map { min(max(1, $0), FileLimits.bytes) }
    )
    if let fault { throw NearbyError(.invalidArgument, fault) }
    guard encoded.count <= TransferLimits.requestBytes else {
      throw NearbyError(.invalidArgument, "the paths and patterns are too long together; fetch them in parts")
    }
  }

  package init(decoding bytes: [UInt8]) throws {
    var (paths, lists): ([RelativePath], Bool) = ([], false)
    var (time, exclusions, rate): (Timestamp?, [[UInt8]], UInt64?) = (nil, [], nil)
    try ByteReader.reading(bytes) { reader in
      try reader.fields { (field: Field, value) in
        switch field {
        case .path: paths.append(try value.relativePath())
        case .lists: lists = true
        case .exclude: exclusions.append(Array(value.rest))
        case .rate: rate = max(1, try value.size())
        case .time: time = Timestamp(milliseconds: Int64(try value.size()))
        }
      }
    }
    (terms, self.paths, self.lists, self.time) = (try Offer(decoding: bytes), paths, lists, time)
    (self.exclusions, rateLimit) = (exclusions, rate)
    if let fault { throw MalformedData(fault) }
  }

  package var encoded: [UInt8] {
    terms.wireForm
      + ByteWriter { writer in
        for path in paths { writer.field(Field.path, path.bytes) }
        for pattern in exclusions { writer.field(Field.exclude, pattern) }
        if let rateLimit { writer.field(Field.rate, number: rateLimit) }
        if lists { writer.field(Field.lists, []) }
        if let time { writer.field(Field.time, number: UInt64(clamping: time.milliseconds)) }
      }.bytes
  }

  /// The names under which the paths arrive.
  package var names: [FileName] { paths.compactMap(\.components.last) }

  /// Whether `offer` holds what was asked for and no more, on the terms that were asked for.
  package func isAnswered(by offer: Offer) -> Bool {
    var rest = offer
    (rest.id, rest.names, rest.otherNameCount) = (terms.id, [], 0)
    (rest.fileCount, rest.folderCount, rest.byteCount, rest.dataByteCount) = (0, 0, 0, 0)
    return rest == terms && (paths.isEmpty || (Set(offer.names) == Set(names) && offer.otherNameCount == 0))
  }

  /// How to send what is asked for. The compression stays that of `own`, and the lower rate holds.
  package func options(over own: OutgoingTransfer.Options) -> OutgoingTransfer.Options {
    var options = own
    (options.folder, options.intent, options.retryTime) = (terms.folder, terms.intent, terms.retryTime)
    options.features = terms.features
    options.rateLimit = [own.rateLimit, rateLimit].compactMap { $0 }.min()
    return options
  }

  private var fault: String? {
    guard paths.count <= (lists ? 1 : FileLimits.offeredNames) else {
      return "more than \(lists ? 1 : FileLimits.offeredNames) paths are asked for; ask for their folder"
    }
    guard exclusions.count <= TransferLimits.fetchPatterns,
      exclusions.allSatisfy({ $0.count <= TransferLimits.fetchPatternBytes })
    else {
      return
        "a fetch takes up to \(TransferLimits.fetchPatterns) patterns of \(TransferLimits.fetchPatternBytes) bytes"
    }
    var seen: Set<FileName> = []
    return names.first { !seen.insert($0).inserted }.map {
      "two paths would both arrive as '\($0)'; fetch them into different folders"
    }
  }
}
