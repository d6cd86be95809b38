import Nearby
import NearbyService
import NearbySystem
package import NearbyTransfer

/// What is to be sent, checked for sense.
package struct Payload: Sendable {
  private enum Content {
    /// Nil is read from standard input.
    case text([UInt8]?)
    case list(PathList)
    case items([Source.Item])
  }

  private static let dash: [UInt8] = Array("-".utf8)

  /// Whether standard input carries data, and so cannot answer questions.
  package let usesInput: Bool
  /// Advice for the first PATH that does not exist, if it looks like a link or a receiver.
  package let hint: String?
  package private(set) var listing: Source.Options = Source.Options()
  private(set) var transfer: OutgoingTransfer.Options = OutgoingTransfer.Options()

  private let content: Content
  private let input: StandardInput

  /// It reads the clipboard, if that is what is sent and it has not been `pasted`, and the files of patterns.
  init(_ options: OptionValues, input: StandardInput, pasted: Clipboard.Contents? = nil) async throws {
    let streams = options.operands.count { $0 == Self.dash }
    let namesPipe = streams == 0 && options.bytes(.streamName) != nil
    let pipes = namesPipe ? options.operands.filter { OptionValues.kind(of: $0) == .pipe } : []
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
      (streams > 0 && options.has(.share), "standard input cannot be shared; save it as a file"),
      options.removalLimitRule,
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
    let streamName = try Self.checking(.streamName, in: options, FileName.init(bytes:)) ?? FileName("stdin")
    let (folder, contentsName) = try Self.destination(by: options)
    self.input = input
    usesInput = streams > 0 || [.text, .filesFrom].contains { options.bytes($0) == Self.dash }
    hint = Self.hint(for: options)

    if let text = options.bytes(.text) {
      content = .text(text == Self.dash ? nil : text)
    } else if options.has(.clipboard) {
      let pasted = if let pasted { pasted } else { try await Clipboard().read() }
      content = try pasted.message.map { .text(Array($0.utf8)) } ?? .items(pasted.items)
    } else if let list = try PathList(options) {
      content = .list(list)
    } else {
      content = .items(
        options.operands.map { operand in
          if operand == Self.dash { return .stream(named: streamName, read: input.read) }
          if pipes.contains(operand) { return .pipe(at: LocalPath(bytes: operand), named: streamName) }
          var tree = Source.Tree(LocalPath(bytes: operand))
          (tree.name, tree.isSpread) = (contentsName, options.has(.contents) && contentsName == nil)
          return .tree(tree)
        })
    }

    let methods: [String?: Compression] = ["off": .off, "zstd": .zstd, "deflate": .deflate]
    transfer.folder = folder
    transfer.compression = methods[options.choice(.compress)] ?? .automatic
    transfer.removalLimit = options.removalLimit
    transfer.rateLimit = options.size(.limit)
    transfer.retryTime = options.time(.retry) ?? ServiceLimits.retryTime
    transfer.namesEveryFile = Reporting(options).namesEveryFile
    guard !isText else { return }
    (transfer.intent, transfer.features) = (options.intent, options.features)
    try listing.addExclusions(from: options)
    listing.obeysGitignore = options.has(.gitignore)
    listing.followsLinks = options.has(.followLinks)
    listing.isArchive = options.has(.archive)
    listing.isMove = options.has(.removeSource)
    listing.expectsFewChanges = transfer.intent.replaces
    options.rememberDisks(in: &listing)
  }

  /// Whether it is a message, and so needs no walk.
  package var isText: Bool { if case .text = content { true } else { false } }

  /// It reads a text or a list to its end.
  package func items() async throws -> [Source.Item] {
    switch content {
    case .text(let bytes): [.text(try await text(bytes))]
    case .list(let list): [.tree(try await list.tree(input: input))]
    case .items(let items): items
    }
  }

  /// Walks the PATHs. If that takes long, `onNames` learns the top-level names meanwhile.
  package func source(onNames: (@Sendable ([FileName]) -> Void)? = nil) async throws -> Source {
    let items = try await items()
    var listing = listing
    listing.onLongListing = onNames
    let source: Source
    do {
      source = try await Source(items, options: listing)
    } catch let error as NearbyError where (error.cause as? SystemError)?.code == .notFound {
      throw hint.map { NearbyError(error.code, "\(error.message), or \($0)", cause: error.cause) } ?? error
    }
    try source.checkSomethingRemains()
    var streams = source.streams
    guard streams.isEmpty || !transfer.intent.onlyCompares else {
      throw UsageError("--check cannot compare a pipe")
    }
    for index in streams.indices { streams[index].read = input.guarding(streams[index].read) }
    return try source.replacing(streams)
  }

  private func text(_ given: [UInt8]?) async throws -> String {
    let bytes = if let given { given } else { try await input.readToEnd(limit: FileLimits.textBytes) }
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

  private static func hint(for options: OptionValues) -> String? {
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

  /// Where it goes, and the last name of `--into` where one folder's contents go as a folder of that name. A mirror
  /// removes only within a folder that was sent, and the yes to a watch then covers names that are yet to come.
  private static func destination(by options: OptionValues) throws -> (folder: RelativePath?, name: FileName?)
  {
    let folder = try checking(.into, in: options, Self.folder)
    guard options.has(.contents), options.has(.mirror) || options.has(.watchPaths) else {
      return (folder, nil)
    }
    guard folder != nil || !options.has(.mirror) else {
      throw UsageError("--contents with --mirror needs --into, the folder that is to be the same as this one")
    }
    guard var names = folder?.components, options.operands.map(OptionValues.kind) == [.folder] else {
      return (folder, nil)
    }
    let name = names.popLast()
    return (names.isEmpty ? nil : RelativePath(components: names), name)
  }

  /// Nil for the receiver's folder itself.
  private static func folder(_ bytes: [UInt8]) throws -> RelativePath? {
    guard !BytePath(bytes).isAbsolute, !BytePath(bytes).startsAtHome else {
      throw NearbyError(
        .invalidArgument, "it must lie below the receiver's folder, so it cannot start with / or ~")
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
