// swift-tools-version: 6.3
import PackageDescription

let settings: [SwiftSetting] = [
  .enableUpcomingFeature("ExistentialAny"),
  .enableUpcomingFeature("InternalImportsByDefault"),
  .enableUpcomingFeature("MemberImportVisibility"),
]

let pageFiles: [String] = [
  "page.html", "page.css", "icon.svg", "download.html", "download.js", "upload.html", "upload.js",
  "transfer.js", "card.js", "pace.js", "awake.js", "sha256.js", "notice.html",
]

func module(_ name: String, uses dependencies: [Target.Dependency], embedding files: [String] = []) -> Target
{
  .target(
    name: name, dependencies: dependencies, resources: files.map(Resource.embedInCode),
    swiftSettings: settings)
}

func command(_ name: String, uses dependencies: [Target.Dependency]) -> Target {
  .executableTarget(name: name, dependencies: dependencies, swiftSettings: settings)
}

func tests(of name: String, uses dependencies: [Target.Dependency] = []) -> Target {
  .testTarget(name: "\(name)Tests", dependencies: [.target(name: name)] + dependencies)
}

/// The modules that read bytes from peers or from stored files.
let parsers: [Target.Dependency] = [
  "Nearby", "NearbyFrontEnd", "NearbyHTTPServer", "NearbyLocalSend", "NearbyQuickShare", "NearbyRadio",
  "NearbyService",
  "NearbySystem",
  "NearbyTransfer",
  "NearbyWeb",
]

let package: Package = Package(
  name: "Nearby",
  products: [
    .library(name: "Nearby", targets: ["Nearby"]),
    .library(name: "NearbyRadio", targets: ["NearbyRadio"]),
    .library(name: "NearbyTransfer", targets: ["NearbyTransfer"]),
    .library(name: "NearbyService", targets: ["NearbyService"]),
    .library(name: "NearbyLocalSend", targets: ["NearbyLocalSend"]),
    .library(name: "NearbyQuickShare", targets: ["NearbyQuickShare"]),
    .library(name: "NearbyWeb", targets: ["NearbyWeb"]),
    .library(name: "NearbyTerminal", targets: ["NearbyTerminal"]),
    .library(name: "MultipeerConnectivity", targets: ["MultipeerConnectivity"]),
    .executable(name: "nearsend", targets: ["nearsend"]),
    .executable(name: "nearrecv", targets: ["nearrecv"]),
    .executable(name: "nearget", targets: ["nearget"]),
    .executable(name: "nearpeer", targets: ["nearpeer"]),
    .executable(name: "nearchat", targets: ["nearchat"]),
  ],
  targets: [
    // Each module uses only those above it.
    .target(name: "CLinux"),
    .target(name: "CTerminal"),
    .systemLibrary(name: "CNetlink"),
    module("NearbySystem", uses: ["CLinux", "CNetlink", "CTerminal"]),
    tests(of: "NearbySystem"),
    module("NearbyDBus", uses: ["NearbySystem"]),
    module("NearbySQLite", uses: ["NearbySystem"]),

    .systemLibrary(name: "CAvahi"),
    .systemLibrary(name: "COpenSSL"),
    module("Nearby", uses: ["NearbySystem", "CAvahi", "COpenSSL"]),
    tests(of: "Nearby"),
    .executableTarget(
      name: "discovery-probe", dependencies: ["Nearby", "NearbySystem"], path: "Tests/DiscoveryProbe"),
    .executableTarget(
      name: "session-probe", dependencies: ["Nearby", "NearbySystem"], path: "Tests/SessionProbe"),
    .executableTarget(
      name: "message-bench", dependencies: ["Nearby", "NearbySystem"], path: "Tools/MessageBench"),

    module("NearbyRadio", uses: ["Nearby", "NearbyDBus", "NearbySystem"]),
    tests(of: "NearbyRadio"),

    .systemLibrary(name: "CCurl"),
    module("NearbyHTTPClient", uses: ["NearbySystem", "CCurl", "COpenSSL"]),
    tests(of: "NearbyHTTPClient", uses: ["NearbyTransfer"]),

    .target(name: "CChunks"),
    module("NearbyFiles", uses: ["Nearby", "NearbySystem"]),
    module("NearbySource", uses: ["NearbyFiles", "NearbyHTTPClient", "NearbySystem"]),
    module("NearbyInbox", uses: ["NearbyFiles", "NearbySQLite", "NearbySystem", "CChunks"]),
    tests(of: "NearbyInbox"),
    module(
      "NearbyTransfer",
      uses: ["Nearby", "NearbyFiles", "NearbyInbox", "NearbySource", "NearbySystem", "CChunks"]),
    tests(of: "NearbyTransfer"),

    module("NearbyService", uses: ["Nearby", "NearbySQLite", "NearbySystem", "NearbyTransfer"]),
    tests(of: "NearbyService"),

    module("NearbyTerminal", uses: ["Nearby", "NearbySystem"]),
    tests(of: "NearbyTerminal"),

    .systemLibrary(name: "CMultipeerConnectivity"),
    .target(
      name: "MultipeerConnectivity",
      dependencies: ["Nearby", "NearbyTerminal", "NearbyTransfer", "CMultipeerConnectivity"],
      packageAccess: false, swiftSettings: settings),
    tests(of: "MultipeerConnectivity", uses: ["NearbySystem"]),
    .executableTarget(
      name: "multipeer-samples", dependencies: ["MultipeerConnectivity"], path: "Tests/MultipeerSamples",
      swiftSettings: [.swiftLanguageMode(.v5)]),

    .target(name: "CMicroHTTPD"),
    module("NearbyHTTPServer", uses: ["Nearby", "NearbySystem", "CMicroHTTPD", "COpenSSL"]),
    tests(of: "NearbyHTTPServer"),

    .systemLibrary(name: "CQREncode"),
    .target(name: "CThumbnail"),
    module(
      "NearbyWeb",
      uses: [
        "Nearby", "NearbyService", "NearbySystem", "NearbyTransfer", "NearbyHTTPServer", "CChunks",
        "CQREncode", "CThumbnail",
      ],
      embedding: pageFiles.map { "Page/Assets/\($0)" }),
    tests(of: "NearbyWeb"),

    module(
      "NearbyLocalSend",
      uses: [
        "Nearby", "NearbyHTTPClient", "NearbyHTTPServer", "NearbyService", "NearbySystem", "NearbyTransfer",
        "COpenSSL",
      ]),
    tests(of: "NearbyLocalSend"),

    module(
      "NearbyQuickShare",
      uses: ["Nearby", "NearbyRadio", "NearbyService", "NearbySystem", "NearbyTransfer", "COpenSSL"]),
    tests(of: "NearbyQuickShare"),

    module(
      "NearbyFrontEnd",
      uses: [
        "Nearby", "NearbyDBus", "NearbyLocalSend", "NearbyQuickShare", "NearbyRadio", "NearbyService",
        "NearbySystem",
        "NearbyTerminal", "NearbyTransfer", "NearbyWeb",
      ]),
    module(
      "NearbyCommands",
      uses: [
        "Nearby", "NearbyFrontEnd", "NearbyQuickShare", "NearbyService", "NearbySystem", "NearbyTerminal",
        "NearbyTransfer",
        "NearbyWeb",
      ]),
    tests(of: "NearbyCommands", uses: ["NearbyFrontEnd"]),
    module(
      "NearbyAppModel",
      uses: [
        "Nearby", "NearbyFrontEnd", "NearbyQuickShare", "NearbyService", "NearbySystem", "NearbyTerminal",
        "NearbyTransfer",
        "NearbyWeb",
      ]),
    tests(of: "NearbyAppModel"),
    command("nearsend", uses: ["NearbyCommands"]),
    command("nearrecv", uses: ["NearbyCommands"]),
    command("nearget", uses: ["NearbyCommands"]),
    command("nearpeer", uses: ["NearbyCommands"]),
    command("nearchat", uses: ["Nearby", "NearbyRadio", "NearbyTerminal", "NearbyTransfer"]),

    .testTarget(name: "ParserTests", dependencies: parsers),
  ]
)

// The window exists only where `make` has found libadwaita, and passes on its include flags. With `pkgConfig`,
// every build would warn, even a dependent package's, and none would work without the headers.
if let flags = Context.environment["NEARBY_GTK_FLAGS"]?.split(separator: " "), !flags.isEmpty {
  package.products.append(.executable(name: "nearby", targets: ["NearbyApp"]))
  package.targets += [
    .systemLibrary(name: "CAdwaita"),
    .executableTarget(
      name: "NearbyApp",
      dependencies: ["CAdwaita", "Nearby", "NearbyAppModel", "NearbyFrontEnd", "NearbySystem"],
      swiftSettings: settings + [.unsafeFlags(flags.flatMap { ["-Xcc", String($0)] })]),
  ]
}

// It links only against libFuzzer, so it exists only for `make fuzz`.
if Context.environment["NEARBY_FUZZ"] != nil {
  package.targets.append(.executableTarget(name: "fuzz", dependencies: parsers, path: "Tools/Fuzz/Target"))
}

// `swift test --filter` still builds everything. This leaves out all that one test target does not need.
if let only = Context.environment["NEARBY_TEST_TARGET"] {
  var needed: Set<String> = [only]
  for _ in package.targets {
    for target in package.targets where needed.contains(target.name) {
      for case .byNameItem(let name, _) in target.dependencies { needed.insert(name) }
      for case .targetItem(let name, _) in target.dependencies { needed.insert(name) }
    }
  }
  package.targets.removeAll { !needed.contains($0.name) }
  package.products = []
}
