/* The table of known error messages, with the cause and remedy of each. */
#include "known_errors.h"

#include "hpccompare/base/memory.h"

static const char REMEDY_NO_ANSWER[] =
    "Check that the node is up, and that the two ports reach each other "
    "('ib_send_lat'). On RoCE, check the switches' flow control (PFC) and that both "
    "nodes have the same MTU.";
static const char REMEDY_USE_UCX[] =
    "Set \"launch_args\": [\"--mca\", \"btl\", \"^openib\", \"--mca\", \"pml\", "
    "\"ucx\"].";
static const char REMEDY_NAME_PROVIDER[] =
    "Name a provider that 'fi_info -l' lists on the nodes: \"env\": "
    "{\"FI_PROVIDER\": \"NAME\"}. With \"env\": {\"FI_LOG_LEVEL\": \"warn\"}, "
    "libfabric says more.";
static const char REMEDY_CHECK_TRANSPORTS[] =
    "Check the --mca options in \"launch_args\", where a btl list needs self "
    "and a network transport, such as tcp. Try \"launch_args\": [\"--mca\", "
    "\"pml\", \"ob1\"], which needs no UCX but may measure TCP.";
static const char REMEDY_REMOTE_START[] =
    "Check that the nodes reach each other by ssh without a password and "
    "have the same MPI. Under Slurm, \"launcher\": \"srun\" needs no helper.";
static const char REMEDY_WALLTIME[] = "Raise \"walltime\", or choose a shorter suite.";

const struct known_error known_errors[] = {
    /* The shell, the modules and the node */
    {.rule = RULE_SHARED_MEMORY_LIMIT,
     .role = ROLE_CAUSE,
     .signatures = {"/dev/shm*No space left on device", "No space left on device*/dev/shm",
                    "shm_open*No space left on device", "not enough space for /dev/shm",
                    "UCX  ERROR*Not enough memory to write*/dev/shm"},
     .cause = "The node's /dev/shm is full",
     .remedy = "Look at 'df /dev/shm' on the node, and remove what earlier jobs left "
               "there. A container needs a larger one (Docker's --shm-size)."},
    {.rule = RULE_DISK_FULL,
     .role = ROLE_CAUSE,
     .signatures = {"Disk quota exceeded", "No space left on device"},
     .cause = "A disk or quota is full",
     .remedy = "Free some space, or set \"workdir\" to a folder on another shared file system."},
    {.rule = RULE_MISSING_MODULE,
     .role = ROLE_CAUSE,
     .signatures = {"The following module(s) are unknown", "Unable to locate a modulefile",
                    "cannot be loaded as requested", "module: command not found",
                    "module: not found", "cannot load module"},
     .cause = "A module could not be loaded",
     .remedy = "Correct \"modules\" ('module avail' lists them); if 'module' itself is "
               "missing, source its start-up file in \"login_setup\" and \"setup\"."},
    {.rule = RULE_MISSING_MPI,
     .role = ROLE_CAUSE,
     .signatures = {"no MPI compiler:", "no MPI launcher for", "mpicc: command not found",
                    "mpicc: not found", "mpirun: command not found", "mpirun: not found",
                    "mpiexec: command not found", "mpiexec: not found", "mpi.h: No such file",
                    "'mpi.h' file not found"},
     .cause = "MPI's compiler or launcher is not on the path",
     .remedy = "Add the MPI module to \"modules\", or name the compiler in \"compiler\"."},
    {.rule = RULE_MISSING_LIBRARY,
     .role = ROLE_CAUSE,
     .signatures = {"error while loading shared libraries"},
     .cause = "A node lacks a library that the program was built with",
     .remedy = "Add its module to \"modules\". If the login node differs from the others, set "
               "\"build\": \"job\"."},
    {.rule = RULE_WRONG_ARCHITECTURE,
     .role = ROLE_CAUSE,
     .signatures = {"Exec format error", "Illegal instruction", "cannot execute binary file"},
     .cause = "The nodes cannot run a program built for another processor",
     .remedy = "Set \"build\": \"job\" to build on the nodes."},
    {.rule = RULE_LOCKED_MEMORY,
     .role = ROLE_CAUSE,
     .signatures = {"RLIMIT_MEMLOCK is", "set max locked memory", "memlock limits are set too low",
                    "ibv_create_cq(*failed: Cannot allocate memory",
                    "ibv_reg_mr(*failed: Cannot allocate memory",
                    "hfi_userinit*mmap of*Resource temporarily unavailable"},
     .cause = "The limit on locked memory is too low for RDMA",
     .remedy = "Raise it for every rank with \"wrapper\": [\"prlimit\", "
               "\"--memlock=unlimited\"], as 'ulimit -l unlimited' in \"setup\" does not "
               "reach ranks that are started through ssh. If the limit cannot be "
               "raised, the site must do it."},
    {.rule = RULE_LOCKED_MEMORY,
     .role = ROLE_CAUSE,
     .signatures = {"failed to set the MEMLOCK resource limit",
                    "max locked memory: cannot modify limit"},
     .cause = "The hard limit on locked memory may not be raised",
     .remedy = "Ask the site to raise it. If only the login node refuses, set \"build\": "
               "\"job\"."},
    {.rule = RULE_SHARED_MEMORY_LIMIT,
     .role = ROLE_CAUSE,
     .signatures = {"ERROR shmget", "shmget(size="},
     .cause = "The node's limits on shared memory are used up",
     .remedy = "Look at 'ipcs -l' on the node. With UCX, \"env\": {\"UCX_TLS\": \"^sysv\"} "
               "avoids those limits."},

    /* UCX */
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_CAUSE,
     .signatures = {"UD endpoint*unhandled timeout error"},
     .cause = "UCX's first packets to the other node got no answer",
     .remedy = "Check that the nodes' ports reach each other ('ibv_ud_pingpong'). On "
               "RoCE, UCX may be dropping the packets for their address: set \"env\": "
               "{\"UCX_UD_VERBS_ETH_DGID_CHECK\": \"n\"}."},
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_CAUSE,
     .signatures = {"Transport retry count exceeded", "verbs*transport retry counter exceeded"},
     .cause = "The other node's adapter does not answer",
     .remedy = REMEDY_NO_ANSWER},
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_WARNING,
     .signatures = {"network device*not available, please use one or more of"},
     .leads_to = RULE_UCX_ERROR,
     .cause = "UCX was told to use a device that the node lacks",
     .remedy = "Name one of those listed in UCX_NET_DEVICES. Or let UCX choose: \"env\":"
               " {\"UCX_NET_DEVICES\": \"all\"}."},
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_WARNING,
     .signatures = {"transport*not available, please use one or more of"},
     .leads_to = RULE_UCX_ERROR,
     .cause = "UCX was told to use a transport that the node lacks",
     .remedy = "Name some of those listed in UCX_TLS. Or let UCX choose: \"env\": "
               "{\"UCX_TLS\": \"all\"}."},
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_ERROR,
     .signatures = {"UCX  ERROR*no active messages transport",
                    "UCX ERROR*no active messages transport"},
     .cause = "None of the transports that UCX may use reaches the other rank",
     .remedy = "UCX_TLS and UCX_NET_DEVICES must allow a network that 'ucx_info -d' "
               "lists on both nodes. To let UCX choose, set \"env\": {\"UCX_TLS\": \"all\"}."},
    {.rule = RULE_UCX_ERROR,
     .role = ROLE_ERROR,
     .signatures = {"UCX  ERROR", "UCX ERROR", "Failed to create UCP worker", "ucp_ep_create(proc=",
                    "PML ucx cannot be selected", "PML UCX cannot be selected"},
     .cause = "UCX reports an error",
     .remedy =
         "Check the UCX_ variables, and what 'ucx_info -d' lists on the nodes. "
         "With Open MPI 4, try a no-ucx variant with \"launch_args\": [\"--mca\", "
         "\"btl_openib_allow_ib\", \"true\", \"--mca\", \"pml\", \"^ucx\", \"--mca\", \"osc\","
         " \"^ucx\"], which may fall back to TCP: declare the \"fabric\" to have "
         "that noticed."},

    /* Open MPI's openib */
    {.rule = RULE_OPENIB_ERROR,
     .role = ROLE_ERROR,
     .signatures = {"RETRY EXCEEDED ERROR"},
     .cause = "The other node's adapter does not answer",
     .remedy = REMEDY_NO_ANSWER},
    {.rule = RULE_OPENIB_ERROR,
     .role = ROLE_WARNING,
     .signatures = {"error initializing an OpenFabrics device", "No OpenFabrics connection schemes",
                    "infiniband ports on a device"},
     .leads_to = RULE_TRANSPORT_UNAVAILABLE,
     .cause = "Open MPI's old openib transport cannot use the adapter; UCX may still work",
     .remedy = REMEDY_USE_UCX},
    {.rule = RULE_OPENIB_ERROR,
     .role = ROLE_WARNING,
     .signatures = {"An invalid CPC name was specified"},
     .detail = "Invalid name:",
     .leads_to = RULE_TRANSPORT_UNAVAILABLE,
     .cause = "Open MPI's old openib transport was built without that way to connect; UCX may "
              "still work",
     .remedy = REMEDY_USE_UCX},

    /* libfabric and Omni-Path */
    {.rule = RULE_OFI_ERROR,
     .role = ROLE_CAUSE,
     .signatures = {"Libfabric library call (fi_domain)", "OFI fi_open domain failed"},
     .detail = "Function not implemented",
     .needs_detail = true,
     .cause = "libfabric cannot open the adapter, as on Slingshot when a launch has no "
              "network id (VNI)",
     .remedy = "Check that the job got more than one node. On Slingshot, a launch on "
               "one node must ask for an id: \"scheduler_args\": "
               "[\"--network=single_node_vni\"]. An id reaches the ranks only with "
               "\"launcher\": \"srun\"."},
    {.rule = RULE_OFI_ERROR,
     .role = ROLE_ERROR,
     .signatures = {"OFI addrinfo() failed", "OFI fi_getinfo() failed", "OFI endpoint open failed",
                    ": OFI * failed", "Open MPI failed an OFI Libfabric library call"},
     .detail = "  Error: ",
     .cause = "libfabric cannot use the network",
     .remedy = REMEDY_NAME_PROVIDER},
    {.rule = RULE_OFI_ERROR,
     .role = ROLE_WARNING,
     .signatures = {"init returned failure for component ofi"},
     .leads_to = RULE_TRANSPORT_UNAVAILABLE,
     .cause = "Open MPI could not start libfabric",
     .remedy = REMEDY_NAME_PROVIDER},
    {.rule = RULE_OMNIPATH_ERROR,
     .role = ROLE_ERROR,
     .signatures = {"PSM2 can't open", "PSM2 was unable to open an endpoint"},
     .cause = "The Omni-Path adapter cannot be opened",
     .remedy = "On that node, check that the port is active ('opainfo') and that 'ulimit -l' "
               "is unlimited. Other jobs may hold all its contexts: set \"exclusive\": true."},

    /* Open MPI's choice of a transport */
    {.rule = RULE_TRANSPORT_DROPPED,
     .role = ROLE_WARNING,
     .signatures = {"unable to find any relevant network interfaces"},
     .detail = "Module: ",
     .cause = "Open MPI dropped a fast transport, so a slower one may have been measured",
     .remedy = "Force the fast one, so that it fails aloud: \"launch_args\": [\"--mca\", "
               "\"pml\", \"ucx\"]."},
    {.rule = RULE_TRANSPORT_UNAVAILABLE,
     .role = ROLE_CAUSE,
     .signatures = {"A requested component was not found"},
     .detail = "Component: ",
     .cause = "The transport that was asked for is missing",
     .remedy = REMEDY_CHECK_TRANSPORTS},
    {.rule = RULE_TRANSPORT_UNAVAILABLE,
     .role = ROLE_SYMPTOM,
     .signatures = {"No components were able to be opened in the pml", "but peer [",
                    "at least one MPI process is unreachable", "unable to reach each other"},
     .detail = "BTLs attempted:",
     .cause = "The ranks have no transport in common, or the one asked for is missing",
     .remedy = REMEDY_CHECK_TRANSPORTS},
    {.rule = RULE_WINDOW_TRANSPORT,
     .role = ROLE_SYMPTOM,
     .signatures = {"MPI_ERR_WIN: invalid window"},
     .cause = "Open MPI has no transport for one-sided windows",
     .remedy = "Set \"launch_args\": [\"--mca\", \"osc\", \"ucx\"]. On TCP, set \"launch_args\":"
               " [\"--mca\", \"osc\", \"pt2pt\"]."},
    {.rule = RULE_TCP_INTERFACE,
     .role = ROLE_CAUSE,
     .signatures = {"failed to TCP connect", "received unexpected process identifier",
                    "accepted a TCP connection from what appears to be"},
     .cause = "MPI tries a network interface that does not join the nodes",
     .remedy = "Find a subnet and interface that join the nodes ('ip -br address'). "
               "For Open MPI, set \"launch_args\": [\"--mca\", \"btl_tcp_if_include\", "
               "\"SUBNET\"]. For MPICH, set \"launch_args\": [\"-iface\", \"INTERFACE\"]."},
    {.rule = RULE_TCP_INTERFACE,
     .role = ROLE_WARNING,
     .signatures = {"invalid value was given for btl_tcp_if_"},
     .detail = "Message:",
     .leads_to = RULE_TRANSPORT_UNAVAILABLE,
     .cause = "Open MPI was given an interface or subnet that the node lacks",
     .remedy = "Correct btl_tcp_if_include or btl_tcp_if_exclude in \"launch_args\" or "
               "\"env\", to what 'ip -br address' shows on every node."},

    /* Launchers */
    {.rule = RULE_TCP_INTERFACE,
     .role = ROLE_ERROR,
     .signatures = {"check for firewalls!", "HYDU_sock_connect*unable to connect from"},
     .cause = "The launcher's helpers cannot reach each other by TCP",
     .remedy = "Name an interface that joins the nodes: \"launch_args\": [\"-iface\", "
               "\"INTERFACE\"]. If the address is right, a firewall is in the way."},
    {.rule = RULE_TCP_INTERFACE,
     .role = ROLE_ERROR,
     .signatures = {"daemon was unable to complete a TCP connection"},
     .detail = "Remote host:",
     .cause = "The launcher's helpers cannot reach each other by TCP",
     .remedy = "Name a subnet that joins the nodes: \"launch_args\": [\"--mca\", "
               "\"oob_tcp_if_include\", \"SUBNET\"]. If the address is right, a firewall "
               "is in the way."},
    {.rule = RULE_RUN_AS_ROOT,
     .role = ROLE_CAUSE,
     .signatures = {"attempt to run as root"},
     .cause = "Open MPI refuses to run as root",
     .remedy = "Use an ordinary account. Open MPI also takes \"launch_args\": "
               "[\"--allow-run-as-root\"]."},
    {.rule = RULE_PMI_MISMATCH,
     .role = ROLE_CAUSE,
     .signatures = {"direct launched using", "No PMIx server was reachable", "PMI2_Init failed",
                    "PMI_Init failed", "PMI server not found",
                    "Couldn't find the specified plugin name for mpi/", "cannot find mpi plugin",
                    "nvalid MPI type"},
     .cause = "The launcher and the MPI library do not speak the same PMI",
     .remedy = "Set \"launcher\" to the library's own, or pick a plug-in from 'srun --mpi=list'. "
               "Open MPI usually needs \"launch_args\": [\"--mpi=pmix\"]."},
    {.rule = RULE_PMI_MISMATCH,
     .role = ROLE_SYMPTOM,
     .signatures = {"mpi/pmix*unexpected contrib from", "mpi/pmix*collective timeout",
                    "mpi/pmix*exceeded the retry limit"},
     .cause = "Slurm's PMIx plug-in failed to join the ranks",
     .remedy = "Try another launcher: set \"launcher\" to the library's own, such as "
               "\"openmpi\", or pick another plug-in from 'srun --mpi=list'."},
    {.rule = RULE_NOT_ENOUGH_SLOTS,
     .role = ROLE_CAUSE,
     .signatures = {"not enough slots available", "More processors requested than permitted",
                    "nodes which are allocated for this job are already filled",
                    "more processes than the ppr", "binding more\nprocesses than cpus"},
     .cause = "The launcher sees fewer slots than ranks",
     .remedy = "Ask for whole nodes with \"exclusive\": true. Say how many cores a node has, with "
               "\"cores_per_node\": N. Without a scheduler, give slots in \"hosts\" (\"node1:4\"). "
               "Oversubscribing would ruin the timing."},
    {.rule = RULE_REMOTE_START,
     .role = ROLE_CAUSE,
     .signatures = {"orted: command not found", "prted: command not found",
                    "hydra_pmi_proxy: No such file", "cannot connect to local mpd"},
     .cause = "The launcher cannot start its helper on another node",
     .remedy = REMEDY_REMOTE_START},
    {.rule = RULE_REMOTE_START,
     .role = ROLE_SYMPTOM,
     .signatures = {"unable to reliably start one or more daemons"},
     .cause = "The launcher cannot start its helper on another node",
     .remedy = REMEDY_REMOTE_START},

    /* Schedulers and the job script */
    {.rule = RULE_OUT_OF_MEMORY,
     .role = ROLE_CAUSE,
     .signatures = {"oom-kill event", "oom_kill event", "Exceeded job memory limit",
                    "job killed: mem", "job killed: vmem"},
     .cause = "The job ran out of memory",
     .remedy = "Ask for more in \"scheduler_args\". For all of a Slurm node's, set "
               "\"scheduler_args\": [\"--mem=0\"]."},
    {.rule = RULE_WALLTIME,
     .role = ROLE_CAUSE,
     .signatures = {"DUE TO TIME LIMIT", "job killed: walltime", "exceeded hard wallclock time"},
     .cause = "The job reached its time limit",
     .remedy = REMEDY_WALLTIME},
    {.rule = RULE_WALLTIME,
     .role = ROLE_STOP,
     .signatures = {"end of its share of the walltime", "the job was stopped at its walltime"},
     .cause = "The job reached its time limit",
     .remedy = REMEDY_WALLTIME},
    {.rule = RULE_WALLTIME,
     .role = ROLE_STOP,
     .signatures = {"hpccompare: the job was stopped by "},
     .cause = "The job reached its time limit, or someone stopped it",
     .remedy = "Ask whoever submitted the bundle which it was. For more time, raise \"walltime\"."},
    {.rule = RULE_SETUP_FAILED,
     .role = ROLE_SYMPTOM,
     .signatures = {"line failed with status"},
     .cause = "One of the provider's own shell lines failed",
     .remedy = "Correct \"setup\" or \"teardown\"; append '|| true' to a line that may fail."},
    {.rule = RULE_LAUNCH_TIMEOUT,
     .role = ROLE_STOP,
     .signatures = {"was stopped at its time limit"},
     .cause = "A launch hung, as with a wrong network interface or a firewall between the "
              "nodes",
     .remedy = "Name a subnet that joins the nodes ('ip -br address'), for Open MPI "
               "with \"launch_args\": [\"--mca\", \"btl_tcp_if_include\", \"SUBNET\"]. On a "
               "very slow network, raise \"walltime\"."},
    {.rule = RULE_LAUNCH_TIMEOUT,
     .role = ROLE_STOP,
     .signatures = {"hpccompare: the program was still running after"},
     .cause = "A program hung, or needs more time",
     .remedy = "Raise the step's \"limit_seconds\", or shorten the trial. 'hpccompare show RUN "
               "--raw' shows how far it got."},
    {.rule = RULE_LOG_FLOOD,
     .role = ROLE_STOP,
     .signatures = {"hpccompare: the program printed over"},
     .cause = "A program printed too much",
     .remedy = "Turn its output down, or have it write to a file."},
    {.rule = RULE_MISSING_PROGRAM,
     .role = ROLE_CAUSE,
     .signatures = {"hpccompare: the program '*' is not on", "rank.sh: *exec: *not found"},
     .cause = "A node lacks the program",
     .remedy = "Give its path or its modules in the provider's \"commands\". 'hpccompare doctor "
               "--suite NAME' checks that without a job."},
    {.rule = RULE_LOG_FLOOD,
     .role = ROLE_STOP,
     .signatures = {"the launch flooded its log"},
     .cause = "A launch printed without end",
     .remedy = "Its first lines are kept: see 'hpccompare show RUN --raw'. If they are for "
               "debugging, turn them down in \"env\" or \"launch_args\"."},
    {.rule = RULE_SITE_BENCHMARK_ABSENT,
     .role = ROLE_ASIDE,
     .signatures = {"warning: the site benchmark"},
     .cause = "The site's own benchmark was not run",
     .remedy = "Correct or remove \"site_benchmark\"."},
    {.rule = RULE_BUSY_HOSTS,
     .role = ROLE_ASIDE,
     .signatures = {"too few hosts were idle"},
     .cause = "Other work on the hosts may have disturbed the timing",
     .remedy = "Run again when they are idle, or list more \"hosts\"."},
};

const size_t known_error_count = COUNT_OF(known_errors);
