/* The lines with which launches start and finish. */
#include "parse/failures/tables.h"

/* clang-format off */
/* Not of one epoch or fold, and not in a listing. The keyword is the whole phrase: metric lines say "training". */
#define FINISH(words) \
    {{words, "(?i)^(?!.*\\b(?:epoch|step|iter|fold|until|when|once|if)\\b)(?!.*print\\().*\\b" words "d?\\b", words}, \
     MARK_FINISH}

static const struct mark_row rows[] = {
    {{"nohup: ", "(?:^|\\])nohup: (?!failed)", "nohup: ignoring input"}, MARK_SHELL},
    {{"Script started on", "^Script started on", "Script started on 2025-03-01 10:00:00+00:00"}, MARK_SHELL},

    {{"Setting OMP_NUM_THREADS", "Setting OMP_NUM_THREADS environment variable for each process",
      "Setting OMP_NUM_THREADS environment variable for each process to be 1 in default"}, MARK_LAUNCHER},
    {{"torch.distributed.launch is deprecated", "The module torch.distributed.launch is deprecated",
      "FutureWarning: The module torch.distributed.launch is deprecated"}, MARK_LAUNCHER},
    {{"were not passed to", "were not passed to `accelerate launch`",
      "The following values were not passed to `accelerate launch` and had defaults used instead:"}, MARK_BANNER},
    {{"deepspeed.launcher.launch", "cmd = .*deepspeed\\.launcher\\.launch",
      "cmd = python -u -m deepspeed.launcher.launch --master_port=29500 train.py"}, MARK_LAUNCHER},
    {{"WORLD INFO DICT", "WORLD INFO DICT: ", "WORLD INFO DICT: {'localhost': [0, 1]}"}, MARK_LAUNCHER},
    {{"Configuration", "-{11} +Configuration (?: -{22}|Arguments -{11})", "-----------  Configuration  ----------------------"}, MARK_LAUNCHER},
    {{"will restart worker group", "will restart worker group",
      "Worker group FAILED. 2/3 attempts left; will restart worker group"}, MARK_RESTART},

    {{"Namespace(", "(?:^|[ :])Namespace\\(\\w+=", "Namespace(batch_size=8, seed=1)"}, MARK_BANNER},
    {{"Rank of current process", "Rank of current process: \\d+\\. World size", "Rank of current process: 0. World size: 8"},
     MARK_BANNER},
    {{"Environment info", "Environment info:|-Environment Information-", "mmdet - INFO - Environment info:"}, MARK_BANNER},
    {{"System environment", "^System environment:", "System environment:"}, MARK_BANNER},
    {{"Architecture :", "INFO: Architecture : *$", "ppocr INFO: Architecture : "}, MARK_BANNER},
    {{"train with paddle", "train with paddle \\S+ and device", "train with paddle 2.6.0 and device Place(gpu:0)"}, MARK_BANNER},
    {{"Please NOTE: device", "Please NOTE: device: \\d+", "gpu_resources.cc:119] Please NOTE: device: 0, GPU Compute Capability: 8.0"},
     MARK_BANNER},
    {{"= Training Loss (", "={8} Training Loss \\(", "================ Training Loss (Sat Mar  1 10:00:00 2025) ================"},
     MARK_BANNER},
    {{"train: weights=", "^train: weights=", "train: weights=yolov5s.pt, cfg=, data=coco.yaml"}, MARK_BANNER},
    {{"engine/trainer: ", "engine/trainer: \\w+=", "engine/trainer: task=detect, mode=train"}, MARK_BANNER},
    {{"| distributed init", "\\| distributed init \\(rank \\d+\\)", "| distributed init (rank 0): env://"}, MARK_BANNER},
    {{"Starting job: ", "Starting job: ", "Starting job: Llama 3 8B training"}, MARK_BANNER},
    {{"using world size", "^using world size: \\d+", "using world size: 8, data-parallel-size: 8"}, MARK_BANNER},
    {{"Started a local Ray", "Started a local Ray instance", "Started a local Ray instance."}, MARK_BANNER},

    {{"Using TensorFlow backend", "Using TensorFlow backend", "Using TensorFlow backend."}, MARK_START_UP},
    {{"oneDNN custom operations", "oneDNN custom operations are on", "oneDNN custom operations are on."}, MARK_START_UP},
    {{"Setting ds_accelerator", "Setting ds_accelerator to", "Setting ds_accelerator to cuda (auto detect)"}, MARK_START_UP},
    {{"GPU available: ", "GPU available: (?:True|False)", "GPU available: True (cuda), used: True"}, MARK_START_UP},
    {{"Seed set to", "[Ss]eed set to \\d", "Seed set to 42"}, MARK_START_UP},
    {{"tcp_utils.cc", "tcp_utils\\.cc:\\d+\\] (?:The server starts|Retry to connect|Successfully connected)",
      "tcp_utils.cc:181] The server starts to listen on IP_ANY:6170"}, MARK_START_UP},
    {{"Server listening on", "gen_comm_id_helper\\.cc:\\d+\\] Server listening on",
      "gen_comm_id_helper.cc:205] Server listening on: 127.0.0.1:6171 successful."}, MARK_START_UP},
    {{"wandb: ", "^wandb: (?:Currently logged in|Tracking run with)", "wandb: Tracking run with wandb version 0.17.0"}, MARK_START_UP},
    {{"* Running training *", "\\* Running training \\*", "***** Running training *****"}, MARK_START_UP},
    {{"start training", "(?i)(?:^|[-:>\\]] )start training\\b", "Start training"}, MARK_START_UP},
    {{"starting training", "(?i)(?:^|[-:>\\]] )starting training\\b", "Starting training for 100 epochs..."}, MARK_START_UP},
    {{"Resum", "(?i)(?:^|[-:>\\]] )resum(?:e|ed|ing) (?:training )?from", "Resuming from checkpoint-500"}, MARK_START_UP},
    {{"loading annotations", "^loading annotations into memory", "loading annotations into memory..."}, MARK_START_UP},
    {{"python", "^(?:\\S*[$#>]|\\+|\\(\\S+\\) \\S+[$#>]) (?:\\w+=\\S+ )*python[\\d.]* \\S", "$ python train.py --resume"}, MARK_START_UP},
    {{"torchrun", "^(?:\\S*[$#>]|\\+|\\(\\S+\\) \\S+[$#>]) (?:\\w+=\\S+ )*torchrun \\S", "+ torchrun --nproc-per-node 8 train.py"},
     MARK_START_UP},

    {{"training time", "(?i)^(?!.*(?:epoch|loss)).*(?:total training time|\\btraining time) ?:? \\d", "Training time 1:02:03"}, MARK_FINISH},
    {{"epochs completed in", "\\d+ epochs completed in", "100 epochs completed in 1.250 hours."}, MARK_FINISH},
    /* A Trainer that counts tokens adds it to every step's line. */
    {{"train_runtime", "^(?!.*\\bloss\\b).*train_runtime\\W+\\d", "{'train_runtime': 812.5, 'epoch': 3.0}"}, MARK_FINISH},
    {{"Trainer.fit` stopped", "`Trainer\\.fit` stopped: ", "`Trainer.fit` stopped: `max_epochs=3` reached."}, MARK_FINISH},
    FINISH("training finished"), FINISH("training complete"), FINISH("training done"), FINISH("training ended"),
    FINISH("training is finished"), FINISH("training is complete"), FINISH("training is done"),
    FINISH("training has finished"), FINISH("training has completed"), FINISH("training of experiment is done"),
    FINISH("finished training"), FINISH("done training"), FINISH("end of training"), FINISH("completed training"),
    FINISH("train job success"), FINISH("fit finished"),
    {{"训练完成", "^(?!.*(?i:epoch|轮)).*训练完成", "训练完成"}, MARK_FINISH},
    {{" finished", "(?:^|[\\]:] )training \\w+ finished\\W*$", "training TSM finished"}, MARK_FINISH},
    {{"model_final", "Sav(?:e|ing) checkpoint.*model_final", "Saving checkpoint to out/model_final.pth"}, MARK_FINISH},
    {{"_final.weights", "Saving weights to .*_final\\.weights", "Saving weights to backup/yolo_final.weights"}, MARK_FINISH},
    {{"*** Best metric", "\\*\\*\\* Best metric: ", "*** Best metric: 81.2 (epoch 297)"}, MARK_FINISH},
    {{"exits successfully", "Process \\d+ exits successfully", "Process 4121 exits successfully."}, MARK_FINISH},
    {{"with exit code", "Process finished with exit code 0\\b", "Process finished with exit code 0"}, MARK_FINISH},
    {{"Pod completed", "Pod completed", "Pod completed"}, MARK_FINISH},
    {{"succeeded", "^Job '\\S+' succeeded", "Job 'raysubmit_abc' succeeded"}, MARK_FINISH},
};
/* clang-format on */

const struct table mark_table = TABLE_OF(rows);
