import { dirname, join } from 'node:path';
import type { Project } from '../../features/authoring/project.js';
import { MockwrightError } from '../../support/errors.js';
import { existsSync } from '../../support/file-system.js';
import { isRecord } from '../../support/objects.js';
import { getPortableRelativePath } from '../../support/paths.js';
import { suggestNearestName } from '../../support/text.js';
import type { InitChange } from './init-change.js';
import { parseJsonObject, setJsonValue } from './json-file.js';

interface McpClientDefinition {
  title: string;
  configFile: string;
  /** The key in `configFile` that contains the MCP servers. */
  serversKey: string;
  /** The prefix for a path that is relative to the project directory. */
  pathPrefix: string;
  /** The client is in use if the project contains any of these. */
  markerFiles: string[];
}

const WORKSPACE_PATH_PREFIX = '${workspaceFolder}/';
const MCP_CLIENTS = {
  claude: {
    title: 'Claude Code',
    configFile: '.mcp.json',
    serversKey: 'mcpServers',
    pathPrefix: '',
    markerFiles: ['.mcp.json', '.claude', 'CLAUDE.md'],
  },
  cursor: {
    title: 'Cursor',
    configFile: '.cursor/mcp.json',
    serversKey: 'mcpServers',
    pathPrefix: WORKSPACE_PATH_PREFIX,
    markerFiles: ['.cursor', '.cursorrules'],
  },
  vscode: {
    title: 'VS Code',
    configFile: '.vscode/mcp.json',
    serversKey: 'servers',
    pathPrefix: WORKSPACE_PATH_PREFIX,
    markerFiles: ['.vscode'],
  },
} satisfies Record<string, McpClientDefinition>;

const CLI_PATH = 'dist/cjs/cli.js';

/**
 * Returns the clients in the comma-separated `names`, or else those that the project uses, or else
 * Claude Code.
 */
export function selectClients(project: Project, names: string | undefined): McpClientDefinition[] {
  if (names === undefined) {
    const detectedClients = Object.values(MCP_CLIENTS).filter(({ markerFiles }) =>
      markerFiles.some((name) => project.hasFile(name)),
    );
    return detectedClients.length > 0 ? detectedClients : [MCP_CLIENTS.claude];
  }
  if (names === 'none') return [];
  return [...new Set(names.split(',').map((name) => name.trim()))].map((name) => {
    if (Object.hasOwn(MCP_CLIENTS, name)) return MCP_CLIENTS[name as keyof typeof MCP_CLIENTS];
    throw new MockwrightError(
      `--client takes a comma-separated list of claude, cursor and vscode, or none, but contains "${name}".${suggestNearestName(name, Object.keys(MCP_CLIENTS))}`,
    );
  });
}

/**
 * Returns the path of the package `name`, relative to the project. A workspace may have hoisted it
 * to a parent directory.
 */
export function findPackagePath(project: Project, name: string): string | undefined {
  for (let directory = project.directory; ; directory = dirname(directory)) {
    const path = join(directory, 'node_modules', name);
    if (existsSync(path)) return getPortableRelativePath(project.directory, path);
    if (dirname(directory) === directory) return undefined;
  }
}

/**
 * A client with no variable for the project directory starts the server where the agent started,
 * which may be a subdirectory. This script changes to the directory of `configFile`, and runs the
 * file that its first argument names.
 */
function createLauncherScript(configFile: string): string {
  return `const cli = process.argv[1]; while (!['${configFile}', cli].every(fs.existsSync) && path.resolve('..') !== path.resolve()) process.chdir('..'); require(path.resolve(cli));`;
}

export function planClientRegistration(
  project: Project,
  client: McpClientDefinition,
  root: string,
): InitChange {
  const { title, configFile: file, serversKey, pathPrefix } = client;
  const text = project.readFile(file);
  const { [serversKey]: servers = {} } = parseJsonObject(text ?? '', file);
  if (!isRecord(servers))
    throw new MockwrightError(
      `${file}: "${serversKey}" must be an object. Fix it, and run init again. Nothing was changed.`,
    );
  if ('mockwright' in servers)
    return { action: 'keep', file, reason: `${title} has the server already` };
  // Runs the installed file with Node, because npx would query the registry if the package is
  // missing.
  const command = `${pathPrefix}${findPackagePath(project, 'mockwright') ?? 'node_modules/mockwright'}/${CLI_PATH}`;
  // Port 0, so that the editor's server never binds a port that the app needs.
  const args = [
    ...(pathPrefix === '' ? ['-e', createLauncherScript(file)] : []),
    command,
    'mcp',
    '--standalone',
    '--root',
    pathPrefix + root,
    '--port',
    '0',
    '--management-port',
    '0',
  ];
  const content = setJsonValue(text ?? '', [serversKey, 'mockwright'], {
    type: 'stdio',
    command: 'node',
    args,
  });
  return {
    action: text === undefined ? 'create' : 'update',
    file,
    content,
    reason: `the MCP server for ${title}`,
  };
}
