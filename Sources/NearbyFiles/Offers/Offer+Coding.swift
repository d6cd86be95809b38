import NearbySystem

extension Offer {
  private enum Field: UInt64 {
    case id = 1
    case name = 2
    case otherNames = 3
    case files = 4
    case folders = 5
    case bytes = 6
    case dataBytes = 7
    case text = 8
    case folder = 9
    case intent = 10
    case retry = 11
    case oneShot = 12
    case features = 13
    case watch = 20
  }

  /// The longest retry time on the wire, which stands for "forever".
  package static let longestRetry: Duration = .seconds(UInt32.max)

  /// The whole offer as bytes, its message included.
  package var wireForm: [UInt8] {
    ByteWriter { writer in
      writer.field(Field.id, text: id)
      for name in names { writer.field(Field.name, name.bytes) }
      writer.field(Field.otherNames, number: otherNameCount)
      writer.field(Field.files, number: fileCount)
      writer.field(Field.folders, number: folderCount)
      if let byteCount { writer.field(Field.bytes, number: byteCount) }
      writer.field(Field.dataBytes, number: dataByteCount)
      if let text { writer.field(Field.text, text: text) }
      if let folder { writer.field(Field.folder, folder.bytes) }
      writer.field(Field.intent, number: intent.wireValue)
      writer.field(Field.retry, number: retryTime.components.seconds)
      if !isResumable { writer.field(Field.oneShot, []) }
      if !features.isEmpty { writer.field(Field.features, number: features.rawValue) }
      if let watchID { writer.field(Field.watch, watchID) }
    }.bytes
  }

  /// Reads an `invitationContext` from a peer.
  ///
  /// - Throws: `NearbyError` with the code `protocolViolation` when the bytes are no offer, break a limit,
  ///   contradict themselves, or hold a name that could lead out of a folder.
  public init(decoding bytes: [UInt8]) throws {
    self.init()
    id = ""
    do {
      try ByteReader.reading(bytes) { try $0.fields { try read($0, from: &$1) } }
      let isPlain = id.utf8.allSatisfy { (48...57).contains($0) || (97...122).contains($0) }
      guard isPlain, (1...64).contains(id.utf8.count) else { throw MalformedData("it has no usable ID") }
      if let disagreement { throw MalformedData(disagreement) }
    } catch {
      throw NearbyError(.protocolViolation, "the offer cannot be accepted: \(error)", cause: error)
    }
  }

  /// How the fields contradict each other, if they do. Whoever is asked sees only some of them.
  private var disagreement: String? {
    let topCount = names.count + otherNameCount
    if entryCount > FileLimits.entries || topCount > entryCount {
      return "its counts are past the limit or do not add up"
    }
    if otherNameCount > 0, names.count < FileLimits.offeredNames {
      return "it keeps back names that it has room for"
    }
    if Set(names).count < names.count { return "it lists a name twice" }
    if topCount < entryCount, topCount == 0 || folderCount == 0 {
      return "it counts files or folders that none of its names could hold"
    }
    if dataByteCount > byteCount ?? .max { return "it has more data than bytes" }
    return fileCount == 0 && byteCount ?? dataByteCount > 0 ? "it counts bytes and no files" : nil
  }

  private mutating func read(_ field: Field, from value: inout ByteReader) throws {
    switch field {
    case .id: id = value.text
    case .name:
      guard names.count < FileLimits.offeredNames else { throw MalformedData("it lists too many names") }
      names.append(try value.fileName())
    case .otherNames: otherNameCount = try value.count(upTo: FileLimits.entries)
    case .files: fileCount = try value.count(upTo: FileLimits.entries)
    case .folders: folderCount = try value.count(upTo: FileLimits.entries)
    case .bytes: byteCount = try value.size()
    case .dataBytes: dataByteCount = try value.size()
    case .text:
      guard value.rest.count <= FileLimits.textBytes else { throw MalformedData("its text is too long") }
      text = value.text
    case .folder: folder = try value.relativePath()
    case .intent:
      // Unlike an unknown field, an unknown intent cannot be ignored: saving may be the wrong thing to do.
      intent = Intent(wireValue: try value.varint())
      guard intent.isKnown else {
        throw MalformedData("it asks for something that only a newer version does")
      }
    case .retry: retryTime = .seconds(UInt32(clamping: try value.varint()))
    case .watch: watchID = Array(value.rest.prefix(FileLimits.watchIDBytes))
    case .oneShot: isResumable = false
    case .features: features = Features(rawValue: try value.varint())
    }
  }
}
