import NearbySystem

/// What a receiver says.
enum ReceiverMessage: TransferMessage, Hashable {
  private enum Kind: UInt8 {
    case accept = 32
    case send = 33
    case list = 34
    case settled = 35
    case result = 36
    case done = 37
    case extra = 38
    case extrasEnd = 39
    case extraResult = 40
    case unchanged = 41
    case notice = 44
    case alike = 61
  }

  struct Acceptance: Hashable, Sendable {
    /// The receiver may hold some of the files, and answers each file's entry before its contents flow.
    var answersFirst: Bool = false
    /// It remembers an earlier run of this transfer, so what that run settled can be left out.
    var continues: Bool = false
    /// A whole result means that the entry is on its disk.
    var flushes: Bool = false
    /// The methods that it can decompress.
    var codecs: [Codec] = []
    /// Where it all goes, below the inbox. Nil when the receiver keeps no files.
    var folder: RelativePath?
    /// A name that is in the hidden folder of `folder`, or of one around it, for as long as this run lasts.
    var landmark: FileName?
    /// The receiver's name for its inbox, which the sender repeats when it redials.
    var folderTag: [UInt8]?
    /// Those of the offer's features that it honours.
    var features: Offer.Features = []
    /// By how much files may outgrow the offer. Nil if it takes no revisions.
    var growth: UInt64?
    /// It loses nothing: what it replaces goes to its trash, and an update leaves its own work.
    var losesNothing: Bool = false
    /// For a watch: the copy is not known to be as the last pass left it.
    var isCopyInDoubt: Bool = false
    /// It takes part in the room that the invitation named.
    var passesOn: Bool = false
    /// It can say of whole folders that their files are unchanged.
    var matchesFolders: Bool = false
  }

  /// The reply to a file's entry, and again to its chunk list.
  enum Answer: Hashable, Sendable {
    /// Send the contents, except these ranges.
    case send(held: [Range<UInt64>])
    /// List the chunks of the file's first bytes.
    case list(length: UInt64)
    /// Send nothing more of this file; its result follows.
    case settled(isHeld: Bool)
  }

  case accept(Acceptance)
  /// The reply to `folders`: the indices of those whose files are all unchanged.
  case alike([Int])
  case answer(index: Int, Answer)
  case result(index: Int, Outcome)
  /// The stamps of these files match. It stands for their answers and their results.
  case unchanged(Range<Int>)
  /// Asks whether it may go. Extras are numbered from 0.
  case extra(Extra)
  case extrasEnd
  case extraResult(Extra, Outcome)
  /// What it cannot keep, or has had to do.
  case notice(String)
  /// Every entry has its result, and folders have their attributes.
  case done
  case relay(RelayMessage)

  private enum AcceptField: UInt64 {
    case answersFirst = 1
    case continues = 2
    case flushes = 3
    case codec = 4
    case folder = 5
    case landmark = 6
    case folderTag = 7
    case features = 8
    case growth = 14
    case losesNothing = 15
    case copyInDoubt = 16
    case passesOn = 20
    case matchesFolders = 40
  }

  func write(to writer: inout ByteWriter) -> UInt8 {
    switch self {
    case .accept(let acceptance):
      if acceptance.answersFirst { writer.field(AcceptField.answersFirst, []) }
      if acceptance.continues { writer.field(AcceptField.continues, []) }
      if acceptance.flushes { writer.field(AcceptField.flushes, []) }
      for codec in acceptance.codecs { writer.field(AcceptField.codec, number: codec.rawValue) }
      if let folder = acceptance.folder { writer.field(AcceptField.folder, folder.bytes) }
      if let landmark = acceptance.landmark { writer.field(AcceptField.landmark, landmark.bytes) }
      if let tag = acceptance.folderTag { writer.field(AcceptField.folderTag, tag) }
      if !acceptance.features.isEmpty {
        writer.field(AcceptField.features, number: acceptance.features.rawValue)
      }
      if let growth = acceptance.growth { writer.field(AcceptField.growth, number: growth) }
      if acceptance.losesNothing { writer.field(AcceptField.losesNothing, []) }
      if acceptance.isCopyInDoubt { writer.field(AcceptField.copyInDoubt, []) }
      if acceptance.passesOn { writer.field(AcceptField.passesOn, []) }
      if acceptance.matchesFolders { writer.field(AcceptField.matchesFolders, []) }
      return Kind.accept.rawValue
    case .alike(let indices):
      for index in indices { writer.varint(UInt64(index)) }
      return Kind.alike.rawValue
    case .answer(let index, let answer):
      writer.varint(UInt64(index))
      return Self.write(answer, to: &writer).rawValue
    case .result(let index, let outcome):
      outcome.write(at: index, to: &writer)
      return Kind.result.rawValue
    case .unchanged(let indices):
      writer.varint(UInt64(indices.lowerBound))
      writer.varint(UInt64(indices.count))
      return Kind.unchanged.rawValue
    case .extra(let extra):
      extra.write(to: &writer)
      return Kind.extra.rawValue
    case .extrasEnd:
      return Kind.extrasEnd.rawValue
    case .extraResult(let extra, let outcome):
      extra.write(outcome, to: &writer)
      return Kind.extraResult.rawValue
    case .notice(let text):
      writer.raw(text.utf8)
      return Kind.notice.rawValue
    case .done:
      return Kind.done.rawValue
    case .relay(let message):
      return message.write(to: &writer)
    }
  }

  private static func write(_ answer: Answer, to writer: inout ByteWriter) -> Kind {
    switch answer {
    case .send(let held):
      var position: UInt64 = 0
      for range in held {
        writer.varint(range.lowerBound - position)
        writer.varint(range.upperBound - range.lowerBound)
        position = range.upperBound
      }
      return .send
    case .list(let length):
      writer.varint(length)
      return .list
    case .settled(let isHeld):
      writer.byte(isHeld ? 1 : 0)
      return .settled
    }
  }

  init?(type: UInt8, payload: inout ByteReader) throws {
    switch Kind(rawValue: type) {
    case .accept: self = .accept(try Self.acceptance(from: &payload))
    case .alike:
      var indices: [Int] = []
      while !payload.isAtEnd { indices.append(try payload.index()) }
      self = .alike(indices)
    case .send: self = .answer(index: try payload.index(), .send(held: try Self.ranges(from: &payload)))
    case .list: self = .answer(index: try payload.index(), .list(length: try payload.size()))
    case .settled: self = .answer(index: try payload.index(), .settled(isHeld: try payload.byte() == 1))
    case .result:
      let (index, outcome) = try Outcome.read(from: &payload)
      self = .result(index: index, outcome)
    case .unchanged:
      let first = try payload.index()
      self = .unchanged(first..<first + (try payload.count(upTo: TransferLimits.openFiles)))
    case .extra: self = .extra(try Extra.read(from: &payload).0)
    case .extrasEnd: self = .extrasEnd
    case .extraResult:
      let (extra, outcome) = try Extra.read(from: &payload)
      self = .extraResult(extra, outcome)
    case .notice: self = .notice(payload.reason)
    case .done: self = .done
    case nil:
      guard let message = try RelayMessage(type: type, payload: &payload) else { return nil }
      self = .relay(message)
    }
  }

  private static func acceptance(from payload: inout ByteReader) throws -> Acceptance {
    var acceptance = Acceptance()
    try payload.fields { (field: AcceptField, value) in
      switch field {
      case .answersFirst: acceptance.answersFirst = true
      case .continues: acceptance.continues = true
      case .flushes: acceptance.flushes = true
      case .folder: acceptance.folder = value.isAtEnd ? .top : try value.relativePath()
      case .landmark: acceptance.landmark = try value.fileName()
      case .folderTag: acceptance.folderTag = Array(value.rest.prefix(TransferLimits.folderTagBytes))
      case .features: acceptance.features = Offer.Features(rawValue: try value.varint())
      case .growth: acceptance.growth = try value.size()
      case .losesNothing: acceptance.losesNothing = true
      case .matchesFolders: acceptance.matchesFolders = true
      case .copyInDoubt: acceptance.isCopyInDoubt = true
      case .passesOn: acceptance.passesOn = true
      case .codec:
        if let codec = Codec(rawValue: UInt8(clamping: try value.varint())) {
          acceptance.codecs.append(codec)
        }
      }
    }
    return acceptance
  }

  private static func ranges(from payload: inout ByteReader) throws -> [Range<UInt64>] {
    var ranges: [Range<UInt64>] = []
    while !payload.isAtEnd {
      let start = (ranges.last?.upperBound ?? 0) + (try payload.size())
      let end = start + (try payload.size())
      guard start < end, end <= FileLimits.bytes else {
        throw MalformedData("a range is empty or too large")
      }
      ranges.append(start..<end)
    }
    return ranges
  }
}
