public import FoundationEssentials
import Nearby
import NearbySystem

// The forms that take and give `Data` and `URL`.

extension LocalPath {
  /// Makes a path from a file URL.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument` for any other URL.
  public init(_ url: URL) throws { self.init(bytes: Array(try url.localPath.utf8)) }

  /// The path as an absolute file URL, or nil when it is not UTF-8.
  public var url: URL? {
    let absolute = raw.isAbsolute ? raw : CurrentProcess.workingFolder?.appending(raw)
    return absolute.flatMap { String(validating: $0.bytes, as: UTF8.self) }.map { URL(filePath: $0) }
  }
}

extension Inbox {
  /// Opens the folder at a file URL, as the form that takes a path does.
  public convenience init(_ folder: URL, options: Options = Options()) async throws {
    try await self.init(LocalPath(folder), options: options)
  }
}

extension Source {
  /// Lists the files and folders at file URLs, and what HTTP URLs lead to, as ``init(_:options:)`` does.
  public init(urls: [URL], options: Options = Options()) async throws {
    var items: [Item] = []
    for url in urls {
      items.append(url.isFileURL ? .path(try LocalPath(url)) : try await .url(url.absoluteString))
    }
    try await self.init(items, options: options)
  }
}

extension Source.Item {
  /// `Data` in memory, sent as a file.
  public static func data(_ data: Data, named name: FileName) -> Source.Item {
    .bytes([UInt8](data), named: name)
  }
}

extension TransferRequest {
  /// Receives an offer of one file into memory, as ``acceptBytes(limit:onEvent:)`` does.
  public func acceptData(limit: UInt64, onEvent: @escaping @Sendable (TransferEvent) -> Void = { _ in })
    async throws -> Data
  {
    Data(try await acceptBytes(limit: limit, onEvent: onEvent))
  }
}
