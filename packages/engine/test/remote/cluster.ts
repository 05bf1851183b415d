// Real ClickHouse servers for the tests: two shards on loopback, each run from a temporary folder.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const SERVER_PROGRAM = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "clickhouse-server"))
  .find((path) => existsSync(path));

export const PASSWORD = "s3cr:t/p@ss";
const HOST = "127.0.0.1";

export interface Shard {
  readonly port: number;
  /** With the user and password. */
  readonly url: string;
  /** Asks the server without any of our code. */
  ask(sql: string): Promise<string>;
}

export interface Cluster {
  readonly shards: readonly [Shard, Shard];
  stop(): Promise<void>;
}

export async function startCluster(): Promise<Cluster> {
  const root = await mkdtemp(join(tmpdir(), "millrace-clickhouse-"));
  const ports = await freePorts(4);
  const [httpPorts, tcpPorts] = [ports.slice(0, 2), ports.slice(2)];
  const started = await Promise.all(
    httpPorts.map(async (port, at) => {
      const folder = join(root, String(at));
      await mkdir(folder);
      await writeFile(join(folder, "config.xml"), configuration(folder, port, tcpPorts[at]!, tcpPorts));
      const child = spawn(SERVER_PROGRAM!, [`--config-file=${folder}/config.xml`], { cwd: folder, stdio: "ignore" });
      process.once("exit", () => child.kill("SIGKILL"));
      return { child, exit: once(child, "exit"), shard: shardAt(port) };
    }),
  );
  const stop = async (): Promise<void> => {
    for (const { child } of started) child.kill("SIGKILL");
    await Promise.all(started.map(({ exit }) => exit));
    await rm(root, { recursive: true, force: true });
  };
  for (const { child, shard } of started) {
    while (!(await shard.ask("SELECT 1").catch(() => ""))) {
      if (child.exitCode !== null || child.signalCode !== null) {
        await stop();
        throw new Error("clickhouse-server did not start");
      }
      await sleep(50);
    }
  }
  return { shards: [started[0]!.shard, started[1]!.shard], stop };
}

function shardAt(port: number): Shard {
  const headers = { "X-ClickHouse-User": "ada", "X-ClickHouse-Key": PASSWORD };
  return {
    port,
    url: `http://ada:${encodeURIComponent(PASSWORD)}@${HOST}:${port}`,
    async ask(sql) {
      const response = await fetch(`http://${HOST}:${port}`, { method: "POST", headers, body: sql });
      if (!response.ok) throw new Error(await response.text());
      return response.text();
    },
  };
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function configuration(folder: string, httpPort: number, tcpPort: number, shardPorts: readonly number[]): string {
  const login = `<password>${PASSWORD}</password>`;
  const user = `${login}<networks><ip>${HOST}</ip></networks><profile>default</profile><quota>default</quota>`;
  const shards = shardPorts.map(
    (port) => `<shard><replica><host>${HOST}</host><port>${port}</port><user>ada</user>${login}</replica></shard>`,
  );
  return `<yandex>
    <logger><level>error</level><console>1</console></logger>
    <listen_host>${HOST}</listen_host><http_port>${httpPort}</http_port><tcp_port>${tcpPort}</tcp_port>
    <path>${folder}/</path><tmp_path>${folder}/tmp/</tmp_path><users_config>config.xml</users_config>
    <timezone>UTC</timezone><mark_cache_size>10000000</mark_cache_size><keep_alive_timeout>10</keep_alive_timeout>
    <remote_servers><pair>${shards.join("")}</pair></remote_servers>
    <profiles><default>
      <insert_distributed_sync>1</insert_distributed_sync>
      <allow_experimental_low_cardinality_type>1</allow_experimental_low_cardinality_type>
    </default></profiles>
    <quotas><default/></quotas>
    <users><default>${user}</default><ada>${user}</ada></users>
  </yandex>`;
}

/** For a test file. Without the program it says so, and gives nothing. */
export async function clusterIfInstalled(): Promise<Cluster | undefined> {
  if (SERVER_PROGRAM) return startCluster();
  console.warn("Skipping the tests against a real server: clickhouse-server is not installed");
  return undefined;
}
