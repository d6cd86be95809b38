public import NearbyFiles
import NearbySystem

extension Source {
  /// A path on this machine, and how much of it goes under what name.
  package struct Tree: Sendable {
    let path: BytePath
    /// Whether a folder's contents take its place at the top level.
    package var isSpread: Bool = false
    /// What it is sent as, in place of its own name.
    package var name: FileName?
    package var selection: Selection = .all
    package var absence: Selection.Absence = .fails

    init(path: BytePath) { self.path = path }

    package init(_ path: LocalPath) { self.path = path.raw }
  }

  /// One top-level thing to send.
  public struct Item: Sendable {
    enum Kind {
      case tree(Tree)
      case content(any Content, FileName, size: UInt64?, attributes: Attributes)
      case text(String)
    }

    let kind: Kind

    /// A file, or a folder with all that it holds. A named pipe is sent as a stream.
    public static func path(_ path: LocalPath) -> Item { tree(Tree(path)) }

    /// What a folder holds, without the folder. Anything else is sent as by ``path(_:)``.
    public static func contents(of folder: LocalPath) -> Item {
      var spread = Tree(folder)
      spread.isSpread = true
      return tree(spread)
    }

    package static func tree(_ tree: Tree) -> Item { Item(kind: .tree(tree)) }

    /// Bytes in memory, sent as a file.
    public static func bytes(_ bytes: [UInt8], named name: FileName) -> Item {
      content(MemoryContent(bytes: bytes), named: name, size: UInt64(bytes.count))
    }

    /// Bytes that can be read only once, sent as a file. A transfer that loses its link midway fails.
    ///
    /// - Parameters:
    ///   - name: The file's name.
    ///   - size: The exact length, if it is known.
    ///   - read: Puts the next bytes in the buffer and returns their count, or 0 at the end. It should
    ///     honour cancellation.
    public static func stream(
      named name: FileName, size: UInt64? = nil,
      read: @escaping @Sendable (UnsafeMutableRawBufferPointer) async throws -> Int
    ) -> Item {
      content(StreamContent(read: read), named: name, size: size)
    }

    /// A message of up to 128 KiB, which travels in the offer.
    public static func text(_ text: String) -> Item { Item(kind: .text(text)) }

    /// What is written to the pipe at `path`, which is opened only when its turn comes.
    package static func pipe(at path: LocalPath, named name: FileName) -> Item {
      content(StreamContent(pipe: path.raw), named: name, size: nil)
    }

    package static func content(
      _ content: any Content, named name: FileName, size: UInt64?,
      attributes: Attributes = Attributes(permissions: 0o666, modified: nil)
    ) -> Item {
      Item(kind: .content(content, name, size: size, attributes: attributes))
    }
  }
}
