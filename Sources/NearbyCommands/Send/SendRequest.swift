import Nearby
import NearbySystem
import NearbyTransfer

/// What the command line asks `nearsend` to send, checked for sense.
struct SendRequest: Sendable {
  /// Reads the next piece of a stream, or returns 0 at its end.
  typealias Reader = @Sendable (UnsafeMutableRawBufferPointer) async throws -> Int

  private static let dash: [UInt8] = Array("-".utf8)

  private let input: StandardInput
  private let options: OptionValues
  private let streamName: FileName
  private let folder: RelativePath?

  init(_ options: OptionValues, input: StandardInput) throws {
    self.options = options
    self.input = input
    let streams = options.operands.count { $0 == Self.dash }
    let rules: [(isBroken: Bool, message: String)] = [
      (options.operands.isEmpty && options.bytes(.text) == nil, "nothing to send; give a PATH or --text"),
      (
        !options.operands.isEmpty && options.bytes(.text) != nil,
        "give --text or PATHs, not both; quote a text with spaces"
      ),
      (options.bytes(.text) != nil && options.has(.check), "--check compares files, so it takes no --text"),
      (streams > 1, "standard input can be sent only once"),
      (
        streams == 0 && options.bytes(.streamName) != nil, "--as names standard input, so it needs the PATH -"
      ),
      (streams > 0 && options.has(.check), "--check cannot compare standard input"),
      (
        streams > 0 && options.operands.count > 1 && options.has(.removeSource),
        "--remove-source cannot mix the PATH - with others"
      ),
      (options.size(.limit) == 0, "--limit must be more than 0"),
      (options.time(.timeout) == .zero, "--timeout must be more than 0; 'forever' sets no limit"),
    ]
    if let rule = rules.first(where: \.isBroken) { throw UsageError(rule.message) }
    streamName = try Self.checking(.streamName, in: options, FileName.init(bytes:)) ?? FileName("stdin")
    folder = try Self.checking(.into, in: options, Self.folder)
  }

  var streamsInput: Bool { options.operands.contains(Self.dash) }

  /// Whether standard input carries data, and so cannot answer questions.
  var usesInput: Bool { streamsInput || options.bytes(.text) == Self.dash }

  /// Walks the PATHs. `read` supplies the PATH `-`, in place of standard input, which is of `size` if that is known.
  func source(reading read: Reader? = nil, size: UInt64? = nil)
    async throws -> Source
  {
    if let text = try await text() { return try await Source([.text(text)]) }
    var selection = Source.Options()
    selection.exclusionLines =
      try options.allBytes(.excludeFrom).flatMap(Self.patterns) + options.allBytes(.exclude)
    selection.obeysGitignore = options.has(.gitignore)
    selection.followsLinks = options.has(.followLinks)
    let items: [Source.Item] = options.operands.map { operand in
      operand == Self.dash
        ? .stream(named: streamName, size: size, read: read ?? input.read) : .path(LocalPath(bytes: operand))
    }
    return try await Source(items, options: selection)
  }

  /// `recipients` share `--limit` evenly.
  func transferOptions(recipients: Int) -> OutgoingTransfer.Options {
    let methods: [String?: Compression] = ["off": .off, "zstd": .zstd, "deflate": .deflate]
    var settings = OutgoingTransfer.Options()
    settings.folder = folder
    settings.intent =
      options.has(.check) ? .check : options.has(.update) && options.bytes(.text) == nil ? .update : .save
    settings.compression = methods[options.choice(.compress)] ?? .automatic
    settings.rateLimit = options.size(.limit).map { max(1, $0 / UInt64(recipients)) }
    settings.retryTime = options.time(.retry) ?? CommandLimits.defaultRetry
    return settings
  }

  private func text() async throws -> String? {
    guard var bytes = options.bytes(.text) else { return nil }
    if bytes == Self.dash {
      bytes = []
      let buffer = Buffer(capacity: TransferLimits.textBytes)
      while bytes.count <= TransferLimits.textBytes,
        case let count = try await input.read(into: buffer.bytes), count > 0
      {
        bytes += buffer[0..<count]
      }
    }
    let advice = "send it as a file, with the PATH - and --as NAME"
    guard bytes.count <= TransferLimits.textBytes else {
      throw NearbyError(
        .limitExceeded, "the text is longer than \(TransferLimits.textBytes >> 10) KiB; \(advice)")
    }
    guard let text = String(validating: bytes, as: UTF8.self) else {
      throw NearbyError(.unreadableSource, "the text is not UTF-8; \(advice)")
    }
    return text
  }

  private static func patterns(in file: [UInt8]) throws -> [[UInt8]] {
    guard let contents = try SmallFile(BytePath(file)).read() else {
      throw NearbyError(
        .unreadableSource, "the file given to --exclude-from does not exist: \(BytePath(file))")
    }
    return TextFile(decoding: contents).lines.map(\.bytes)
  }

  /// Takes a folder as people write it, with `./` before it or slashes after it.
  private static func folder(_ bytes: [UInt8]) throws -> RelativePath? {
    guard !BytePath(bytes).isAbsolute else {
      throw NearbyError(
        .invalidArgument, "it must lie below the receiver's folder, so it cannot start with /")
    }
    let names = try BytePath(bytes).components.filter { $0 != "." }.map { try FileName(bytes: $0.bytes) }
    return names.isEmpty ? nil : try RelativePath(bytes: RelativePath(components: names).bytes)
  }

  private static func checking<Value>(
    _ option: Option, in options: OptionValues, _ read: ([UInt8]) throws -> Value?
  ) throws(UsageError) -> Value? {
    guard let bytes = options.bytes(option) else { return nil }
    do {
      return try read(bytes)
    } catch {
      throw UsageError("--\(option.name) \(BytePath(bytes)) will not do: \(error)")
    }
  }
}
