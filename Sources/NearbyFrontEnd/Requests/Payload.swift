import Nearby
import NearbyService
import NearbySystem
package import NearbyTransfer

/// What is to be sent, checked for sense.
package struct Payload: Sendable {
  private static let dash: [UInt8] = Array("-".utf8)

  /// What `--clipboard` has found, which takes the place of PATHs.
  var pasted: Clipboard.Contents?

  private let input: StandardInput
  private let options: OptionValues
  private let streamName: FileName
  /// The PATH that `--as` names in place of standard input.
  private let namedPipe: [UInt8]?
  private let folder: RelativePath?

  init(_ options: OptionValues, input: StandardInput) throws {
    self.options = options
    self.input = input
    let streams = options.operands.count { $0 == Self.dash }
    let namesPipe = streams == 0 && options.bytes(.streamName) != nil
    let pipes = namesPipe ? options.operands.filter { OptionValues.kind(of: $0) == .pipe } : []
    namedPipe = pipes.first
    let rules: [(isBroken: Bool, message: String)] = [
      (
        options.operands.isEmpty && options.bytes(.text) == nil && !options.has(.clipboard)
          && !options.has(.filesFrom),
        "nothing to send; give a PATH or --text"
      ),
      (!options.operands.isEmpty && options.has(.clipboard), "give --clipboard or PATHs, not both"),
      (
        !options.operands.isEmpty && options.bytes(.text) != nil,
        "give --text or PATHs, not both; quote a text with spaces"
      ),
      (options.bytes(.text) != nil && options.has(.check), "--check compares files, so it takes no --text"),
      (
        options.has(.filesFrom) && options.operands.count > 1,
        "with --files-from, give at most one PATH: the folder that the list starts from"
      ),
      (
        options.has(.nulSeparated) && !options.has(.filesFrom),
        "-0 says how to read --files-from, so it needs that"
      ),
      (options.has(.watchPaths) && !options.intent.replaces, "--watch needs --update or --mirror"),
      (
        options.has(.contents) && options.has(.mirror) && options.operands.count > 1,
        "--contents with --mirror takes one folder"
      ),
      (streams > 1, "standard input can be sent only once"),
      (namesPipe && pipes.count != 1, "--as names standard input, so it needs the PATH -, or one pipe"),
      (streams > 0 && options.has(.check), "--check cannot compare standard input"),
      (
        streams > 0 && options.operands.count > 1 && options.has(.removeSource),
        "--remove-source cannot mix the PATH - with others"
      ),
      (options.size(.limit) == 0, "--limit must be more than 0"),
      (options.time(.timeout) == .zero, "--timeout must be more than 0; 'forever' sets no limit"),
    ]
    try UsageError.checking(rules)
    streamName = try Self.checking(.streamName, in: options, FileName.init(bytes:)) ?? FileName("stdin")
    folder = try Self.checking(.into, in: options, Self.folder)
    guard folder != nil || !options.has(.contents) || !options.has(.mirror) else {
      throw UsageError("--contents with --mirror needs --into, the folder that is to be the same as this one")
    }
  }

  /// The last name of `--into`, where one folder's contents go as a folder of that name. A mirror removes only
  /// within a folder that was sent, and the yes to a watch then covers names that are yet to come.
  private var contentsName: FileName? {
    guard options.has(.contents), options.has(.mirror) || options.has(.watchPaths),
      options.operands.count == 1,
      OptionValues.kind(of: options.operands[0]) == .folder
    else { return nil }
    return folder?.components.last
  }

  var streamsInput: Bool { options.operands.contains(Self.dash) }

  /// Whether standard input carries data, and so cannot answer questions.
  package var usesInput: Bool {
    streamsInput || [.text, .filesFrom].contains { options.bytes($0) == Self.dash }
  }

  /// Whether it is a message, and so needs no walk.
  package var isText: Bool { options.bytes(.text) != nil }

  package var items: [Source.Item] { options.operands.map(item) }

  package func listingOptions() throws -> Source.Options {
    var selection = Source.Options()
    try selection.addExclusions(from: options)
    selection.obeysGitignore = options.has(.gitignore)
    selection.followsLinks = options.has(.followLinks)
    selection.isArchive = options.has(.archive)
    selection.isMove = options.has(.removeSource)
    return selection
  }

  /// Walks the PATHs.
  package func source() async throws -> Source {
    if let text = try await text() { return try await Source([.text(text)]) }
    let listed = try await Source.Tree.listed(by: options, input: input).map { [Source.Item.tree($0)] }
    let source: Source
    do {
      source = try await Source(pasted?.items ?? listed ?? items, options: listingOptions())
    } catch let error as NearbyError where (error.cause as? SystemError)?.code == .notFound {
      throw hinting(at: error)
    }
    try source.checkSomethingRemains()
    var streams = source.streams
    guard streams.isEmpty || !options.has(.check) else { throw UsageError("--check cannot compare a pipe") }
    for index in streams.indices { streams[index].read = input.guarding(streams[index].read) }
    return try source.replacing(streams)
  }

  /// Adds to the error of a missing PATH what else the user may have meant by it.
  private func hinting(at error: NearbyError) -> NearbyError {
    hint.map { NearbyError(error.code, "\(error.message), or \($0)", cause: error.cause) } ?? error
  }

  /// Advice for the first PATH that does not exist, if it looks like a link or a receiver.
  package var hint: String? {
    let missing = options.operands.firstIndex { $0 != Self.dash && OptionValues.kind(of: $0) == nil }
    guard let missing else { return nil }
    let word = String(decoding: options.operands[missing], as: UTF8.self)
    if word.hasPrefix("www.") || word.drop(while: \.isLetter).hasPrefix("://") {
      return "to send it as a link, use: --text \(shellQuoted(word))"
    }
    guard options.operands.count > 1, options.withoutDefaults.bytes(.to) == nil, !options.has(.webDownloads)
    else { return nil }
    let peer = word.split(separator: "@").last.map(String.init) ?? word
    let isAddress = peer.last?.isNumber == true
    let isFileName =
      peer.contains("/") || peer.contains(".") && !isAddress && peer == word && !peer.hasSuffix(".local")
    return peer.isEmpty || isFileName ? nil : "if that is the receiver, use: --to \(shellQuoted(peer))"
  }

  private func item(for operand: [UInt8]) -> Source.Item {
    if operand == Self.dash { return .stream(named: streamName, read: input.read) }
    let path = LocalPath(bytes: operand)
    if operand == namedPipe { return .pipe(at: path, named: streamName) }
    var tree = Source.Tree(path)
    tree.name = contentsName
    tree.isSpread = options.has(.contents) && tree.name == nil
    return .tree(tree)
  }

  var transferOptions: OutgoingTransfer.Options {
    let methods: [String?: Compression] = ["off": .off, "zstd": .zstd, "deflate": .deflate]
    var settings = OutgoingTransfer.Options()
    settings.folder = folder
    if contentsName != nil, let outer = folder?.components.dropLast() {
      settings.folder = outer.isEmpty ? nil : RelativePath(components: Array(outer))
    }
    let isMessage = options.bytes(.text) != nil || pasted?.message != nil
    if !isMessage { (settings.intent, settings.features) = (options.intent, options.features) }
    settings.compression = methods[options.choice(.compress)] ?? .automatic
    settings.rateLimit = options.size(.limit)
    settings.retryTime = options.time(.retry) ?? ServiceLimits.retryTime
    return settings
  }

  private func text() async throws -> String? {
    guard var bytes = options.bytes(.text) else { return pasted?.message }
    if bytes == Self.dash { bytes = try await input.readToEnd(limit: FileLimits.textBytes) }
    let advice = "send it as a file, with the PATH - and --as NAME"
    guard bytes.count <= FileLimits.textBytes else {
      throw NearbyError(
        .limitExceeded, "the text is longer than \(FileLimits.textBytes >> 10) KiB; \(advice)")
    }
    guard let text = String(validating: bytes, as: UTF8.self) else {
      throw NearbyError(.unreadableSource, "the text is not UTF-8; \(advice)")
    }
    return text
  }

  /// Nil for the receiver's folder itself.
  private static func folder(_ bytes: [UInt8]) throws -> RelativePath? {
    guard !BytePath(bytes).isAbsolute else {
      throw NearbyError(
        .invalidArgument, "it must lie below the receiver's folder, so it cannot start with /")
    }
    let path = try RelativePath(asTyped: bytes)
    return path == .top ? nil : path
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
