import NearbyService
import NearbySystem

/// A frame of the sharing layer, which travels as a payload of bytes.
enum SharingFrame: Equatable, Sendable {
  /// The answer to an introduction.
  enum Status: Int64, Sendable {
    case accept = 1
    case reject, noSpace, unsupported, timedOut
  }

  case introduction(Introduction)
  case response(Status)
  /// These two would prove a Google account. Without one, they are sent with random contents, and not read.
  case pairedKeyEncryption, pairedKeyResult
  case cancel
  case ignored

  init(_ message: ProtoReader) throws {
    let (type, body) = try message.frame()
    switch type {
    case 1: self = .introduction(try Introduction(body))
    case 2: self = .response(Status(rawValue: try body.integer(1)) ?? .reject)
    case 3: self = .pairedKeyEncryption
    case 4: self = .pairedKeyResult
    case 6: self = .cancel
    default: self = .ignored
    }
  }

  var encoded: [UInt8] {
    let frame: ProtoWriter =
      switch self {
      case .introduction(let introduction): .frame(ofType: 1, introduction.write)
      case .response(let status): .frame(ofType: 2) { $0.add(1, status.rawValue) }
      case .pairedKeyEncryption:
        .frame(ofType: 3) {
          $0.add(1, [UInt8].random(count: 72))
          $0.add(2, [UInt8].random(count: 6))
        }
      case .pairedKeyResult: .frame(ofType: 4) { $0.add(1, 3) }
      case .cancel: .frame(ofType: 6, nil)
      case .ignored: .frame(ofType: 0, nil)
      }
    return frame.bytes
  }
}

/// What a sender offers.
struct Introduction: Equatable, Sendable {
  struct Text: Equatable, Sendable {
    let payload: PayloadHeader
    var isAddress: Bool = false
  }

  /// Each has a name.
  var files: [PayloadHeader] = []
  var texts: [Text] = []
  private(set) var hasWiFiPasswords: Bool = false

  private var room: Int { QuickShareLimits.attachments - files.count - texts.count }

  init() {}

  fileprivate init(_ body: ProtoReader) throws {
    try body.forEach(1) { file in
      try checkRoom(for: 1)
      files.append(
        PayloadHeader(
          id: try file.integer(3), kind: .file, size: try file.count(4), name: try file.part(1).text,
          folder: try file.part(7).text))
    }
    try body.forEach(2) { text in
      try checkRoom(for: 1)
      let payload = PayloadHeader(id: try text.integer(4), kind: .bytes, size: try text.count(5))
      texts.append(Text(payload: payload, isAddress: try text.integer(3) == 2))
    }
    try body.forEach(4) { _ in hasWiFiPasswords = true }
    try body.forEach(5) { try addFiles(ofApp: $0) }
  }

  private func checkRoom(for count: Int) throws {
    guard count <= room else {
      throw MalformedData("it offers more than \(QuickShareLimits.attachments) things at once")
    }
  }

  /// An app's lists run in parallel.
  private mutating func addFiles(ofApp app: ProtoReader) throws {
    let (ids, sizes) = (try app.integers(3, upTo: room), try app.integers(6, upTo: room))
    var names: [String] = []
    try app.forEach(5) { name in
      try checkRoom(for: names.count + 1)
      names.append(name.text)
    }
    guard ids.count == names.count, sizes.count == names.count, sizes.allSatisfy({ $0 >= 0 }) else {
      throw MalformedData("an app's files are listed wrongly")
    }
    files += names.indices.map {
      PayloadHeader(id: ids[$0], kind: .file, size: UInt64(sizes[$0]), name: names[$0])
    }
  }

  fileprivate func write(to body: inout ProtoWriter) {
    for file in files {
      let mediaType = MediaType.of(fileNamed: file.name ?? "")
      body.add(1) {
        $0.add(1, file.name ?? "")
        $0.add(2, ["image": 1, "video": 2, "audio": 4][mediaType.prefix { $0 != "/" }] ?? 0)
        $0.add(3, file.id)
        $0.add(4, file.size)
        $0.add(5, mediaType)
        $0.add(6, file.id)
        $0.add(7, file.folder)
      }
    }
    for text in texts {
      body.add(2) {
        // Others put the text's start here, where it is read before anybody has agreed or compared the PIN.
        $0.add(2, text.isAddress ? "Link" : "Message")
        $0.add(3, text.isAddress ? 2 : 1)
        $0.add(4, text.payload.id)
        $0.add(5, text.payload.size)
        $0.add(6, text.payload.id)
      }
    }
    body.add(6, true)
    body.add(8, 1)
  }
}

/// Joins the chunks of sharing frames.
struct MessageAssembler {
  private var unfinished: [Int64: (size: UInt64, bytes: [UInt8])] = [:]

  /// Returns the frame that `chunk` ends, if it ends one.
  mutating func add(_ chunk: Chunk) throws -> SharingFrame? {
    var (size, bytes) = unfinished.removeValue(forKey: chunk.header.id) ?? (chunk.header.size, [])
    guard unfinished.count < QuickShareLimits.openMessages,
      unfinished.values.reduce(size, { $0 + $1.size }) <= QuickShareLimits.messageBytes
    else { throw MalformedData("its messages are too long, or too many") }
    try chunk.check(following: UInt64(bytes.count), of: size)
    bytes += chunk.body
    guard !chunk.isLast else { return try bytes.readingMessage(SharingFrame.init) }
    unfinished[chunk.header.id] = (size, bytes)
    return nil
  }
}
